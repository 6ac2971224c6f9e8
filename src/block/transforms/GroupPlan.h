/// \file
/// Decides which accesses to fields, in one basic block, run together.
///
/// Loads move up to the first of their group and stores down to the last. What
/// that needs and nothing proves is left to tests at run time: that two arrays
/// are apart or are the same, and that an `unsigned` index does not wrap round.

#ifndef LANEWISE_BLOCK_TRANSFORMS_GROUPPLAN_H
#define LANEWISE_BLOCK_TRANSFORMS_GROUPPLAN_H

#include "block/ir/Access.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace lanewise::block {

/// Whether \p I accesses one field of consecutive records, and may join others.
bool isField(const llvm::Instruction &I);

struct Field {
  llvm::CallInst *Call;
  /// In bytes, from the first field.
  unsigned Offset;
};

/// Loads of one size and on its multiples, or stores that do not overlap. They
/// have one shape and mask, and the same strides.
struct Group {
  /// In the order of their offsets.
  llvm::SmallVector<Field, 4> Fields;
  /// The one in whose place all of them may run.
  Field Pivot;
};

struct GroupPlan {
  /// Each has several fields. The other accesses run alone.
  llvm::SmallVector<Group> Groups;
  /// If not null, the groups may be used only where this is true.
  llvm::Value *Condition = nullptr;
  /// The accesses whose guards the condition implies.
  llvm::SmallVector<llvm::CallInst *> Unguarded;
};

/// \p Fields are those of one block, in order, and the first is its first
/// instruction. Emits the condition at the end of its only predecessor.
GroupPlan planGroups(llvm::ArrayRef<llvm::CallInst *> Fields,
                     llvm::ScalarEvolution &SE, llvm::AAResults &Aliases);

} // namespace lanewise::block

#endif
