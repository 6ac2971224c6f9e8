/// \file
/// Sorting by a key.

#ifndef LANEWISE_SUPPORT_SORT_H
#define LANEWISE_SUPPORT_SORT_H

#include "llvm/ADT/SmallVectorExtras.h"

namespace lanewise {

/// Elements with equal keys keep their order, so that it is the same on every
/// host.
void sortBy(auto &Elements, auto KeyOf) {
  auto Keys = llvm::map_to_vector(llvm::enumerate(Elements), [&](auto Entry) {
    return std::pair(KeyOf(Entry.value()), Entry.index());
  });
  llvm::sort(Keys);
  auto Sorted = llvm::map_to_vector<0>(
      Keys, [&](const auto &Key) { return std::move(Elements[Key.second]); });
  std::ranges::move(Sorted, Elements.begin());
}

} // namespace lanewise

#endif
