/// \file
/// The stack arrays that hold large blocks from one loop over strips to
/// another.

#ifndef LANEWISE_BLOCK_TRANSFORMS_STRIPBUFFERS_H
#define LANEWISE_BLOCK_TRANSFORMS_STRIPBUFFERS_H

#include "block/transforms/StripRuns.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::block {

/// A Boolean takes a byte in memory.
llvm::Type *storedType(llvm::Type *Element);
void save(llvm::IRBuilderBase &B, llvm::Value *V, llvm::Value *Address);
llvm::Value *restore(llvm::IRBuilderBase &B, llvm::Value *Address,
                     const Shape &Whole, llvm::Type *Element);

/// One block may take half a megabyte, so values that are never needed at once
/// share an array.
class Buffers {
public:
  /// \p Runs are in reverse post-order, and none has been rewritten yet.
  Buffers(llvm::Function &F, llvm::ArrayRef<StripRun> Runs);

  const StripRun *runOf(const llvm::User *U) const { return RunOf.lookup(U); }
  /// Whether \p V has an array. A member of a run does if it is needed outside
  /// that run, which is then to fill it.
  bool has(llvm::Value *V) const { return Known.contains(V); }
  /// The array that holds \p V. If there is none yet, all of it is stored to
  /// one.
  llvm::Value *of(llvm::Value *V);

private:
  /// For each basic block where a value is needed, the last instruction before
  /// which it is read.
  using LiveRange =
      llvm::SmallDenseMap<const llvm::BasicBlock *, const llvm::Instruction *>;
  LiveRange liveRangeOf(const llvm::Instruction &Member) const;

  llvm::Function &F;
  llvm::DenseMap<const llvm::User *, const StripRun *> RunOf;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Known;
};

/// Has the blocks of more than \p MaxLanes that phis merge go through the
/// stack.
bool demotePhis(llvm::Function &F, unsigned MaxLanes);

} // namespace lanewise::block

#endif
