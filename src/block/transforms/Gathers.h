/// \file
/// Fits gathers and scatters to the target:
///
/// - A table that is cheaper to permute in registers than to gather from stays
/// a
///   table, and any other is forgotten.
/// - Gathers of neighbours, as of `a[i]` and `a[i + 1]`, become one of pairs.
/// - An index gets 32 bits where that cannot change an address.

#ifndef LANEWISE_BLOCK_TRANSFORMS_GATHERS_H
#define LANEWISE_BLOCK_TRANSFORMS_GATHERS_H

#include "block/ir/Access.h"
#include "target/Target.h"

namespace lanewise::block {

struct TablePlan {
  /// Fails unless \p Load is a gather from a table, and permutes beat it.
  static std::optional<TablePlan> of(const Access &Load, const Target &Machine);

  Permuter Using;
  /// The bits that an entry needs: 8 in a constant table of small numbers.
  unsigned EntryBits;
};

/// Returns whether \p F changed.
bool fitGathers(llvm::Function &F, const Target &Machine);

} // namespace lanewise::block

#endif
