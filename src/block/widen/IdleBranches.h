/// \file
/// Decides which masked code is worth a branch for when no lane is active.

#ifndef LANEWISE_BLOCK_WIDEN_IDLEBRANCHES_H
#define LANEWISE_BLOCK_WIDEN_IDLEBRANCHES_H

#include "block/widen/Values.h"

namespace lanewise::block {

/// For each predicate that is skipped, the chance that some lane is active, if
/// anything is known of it.
using IdleBranches =
    llvm::DenseMap<const pssa::Predicate *, std::optional<double>>;

enum class Skipping : uint8_t {
  /// If it is more work than a branch that is sometimes mispredicted.
  IfCostly,
  /// If it is also more work than the scalar tests that it replaces.
  IfSlowerThanScalars,
};

/// The predicates that, with their descendants, cover such work in \p Items.
IdleBranches findIdleBranches(const pssa::ItemList &Items, const Shapes &Lanes,
                              const Target &Machine, Skipping When);

} // namespace lanewise::block

#endif
