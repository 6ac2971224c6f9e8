/// \file
/// Decides which strided accesses of a basic block run together.
///
/// Loads move up to the first of their group and stores down to the last. What
/// that needs and nothing proves is left to tests at run time: that two arrays
/// are apart or are the same, and that an `unsigned` index does not wrap round.

#ifndef LANEWISE_SIMD_REFINE_GROUPPLAN_H
#define LANEWISE_SIMD_REFINE_GROUPPLAN_H

#include "simd/refine/Records.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace lanewise::simd {

struct GroupPlan {
  /// Each has several fields. The other accesses run alone.
  llvm::SmallVector<Group> Groups;
  /// If not null, the groups may be used only where this is true.
  llvm::Value *Condition = nullptr;
  /// The accesses whose guards the condition implies.
  llvm::SmallVector<Strided> Unguarded;
};

/// \p Accesses are those of one block, in order, and the first is its first
/// instruction. Emits the condition at the end of its only predecessor.
GroupPlan planGroups(llvm::ArrayRef<Strided> Accesses,
                     llvm::ScalarEvolution &SE, llvm::AAResults &Aliases);

} // namespace lanewise::simd

#endif
