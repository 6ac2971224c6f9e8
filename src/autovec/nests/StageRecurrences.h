/// \file
/// Rewrites the recurrences in a stage so that its lanes carry them side by
/// side.

#ifndef LANEWISE_AUTOVEC_NESTS_STAGERECURRENCES_H
#define LANEWISE_AUTOVEC_NESTS_STAGERECURRENCES_H

#include "autovec/nests/Stage.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace lanewise::autovec {

/// The places in a stage where code goes. Each has its terminator already.
struct StageBlocks {
  llvm::BasicBlock *Entry;
  /// Decides whether a block runs, and holds the phis of a looping stage.
  llvm::BasicBlock *Head;
  /// Start and end a block of iterations.
  llvm::BasicBlock *Top;
  llvm::BasicBlock *Bottom;
  llvm::BasicBlock *Exit;
};

class CarriedLanes {
public:
  /// \p Base is the first iteration of a block.
  CarriedLanes(Stage &Copy, const StageBlocks &Blocks,
               llvm::ValueToValueMapTy &Copies, llvm::Value *Lane,
               llvm::Value *Base)
      : Copy(Copy), Blocks(Blocks), Copies(Copies), Lane(Lane), Base(Base) {}

  /// Replaces the copy of Current in each recurrence, which starts with the
  /// matching scalar of \p Initial and goes on with that of \p Next. Returns
  /// their scalar values when the stage ends, but null for the Serial ones.
  llvm::SmallVector<llvm::Value *>
  rewrite(llvm::ArrayRef<llvm::Value *> Initial,
          llvm::ArrayRef<llvm::Value *> Next);

  /// The scalar value of a Scan or a Previous at the start of a block.
  llvm::Value *atBlockStart(const Recurrence &R) const {
    return BlockStarts.lookup(&R);
  }

  /// A Boolean for the end of the stage: that its results are to be thrown
  /// away. Null if they never are.
  llvm::Value *retries() const { return Retries; }

private:
  /// At the end of \p Block.
  static llvm::IRBuilder<> at(llvm::BasicBlock *Block) {
    return llvm::IRBuilder<>(Block->getTerminator());
  }
  /// A variable of the stage, kept in a stack slot until it is promoted.
  llvm::AllocaInst *createVariable(llvm::Value *Initial);
  llvm::Value *read(llvm::AllocaInst *Variable, llvm::BasicBlock *At);
  void write(llvm::AllocaInst *Variable, llvm::Value *Next);
  llvm::Instruction *copyOf(llvm::Instruction *I) const {
    return llvm::cast<llvm::Instruction>(Copies.lookup(I));
  }

  llvm::Value *perLane(const Recurrence &R, llvm::Value *Initial,
                       llvm::Value *Next);
  llvm::Value *reduction(const Recurrence &R, llvm::Value *Initial,
                         llvm::Value *Next);
  llvm::Value *ordered(const Recurrence &R, llvm::Value *Initial,
                       llvm::Value *Next);
  llvm::Value *scan(const Recurrence &R, llvm::Value *Initial,
                    llvm::Value *Next);
  llvm::Value *previous(const Recurrence &R, llvm::Value *Initial,
                        llvm::Value *Next);
  llvm::Value *held(const Recurrence &R, llvm::Value *Initial);
  llvm::Value *count(const Recurrence &R, llvm::Value *Initial);
  llvm::Value *extreme(const Recurrence &R, llvm::Value *Initial,
                       llvm::Value *Next);
  // These are in StageChecksums.cpp.
  llvm::Value *horner(const Recurrence &R, llvm::Value *Initial,
                      llvm::Value *Next);
  llvm::Value *congruential(const Recurrence &R, llvm::Value *Initial);
  llvm::Value *capped(const Recurrence &R, llvm::Value *Initial,
                      llvm::Value *Next);
  llvm::Value *sumOfSums(const Recurrence &R, llvm::Value *Initial,
                         llvm::Value *Next);
  llvm::Value *
  total(llvm::IRBuilderBase &B, llvm::Value *Lanes,
        llvm::Intrinsic::ID Operator = llvm::Intrinsic::vector_reduce_add);
  llvm::Value *
  twinOf(const Recurrence &R, llvm::Value *Start,
         llvm::function_ref<llvm::Value *(llvm::Value *)> Assigned);
  llvm::Value *stampsOf(const Recurrence &R);
  llvm::Value *winner(const Recurrence &R, llvm::Value *Values,
                      llvm::Value *Stamps);

  Stage &Copy;
  const StageBlocks &Blocks;
  llvm::ValueToValueMapTy &Copies;
  llvm::Value *Lane;
  llvm::Value *Base;
  llvm::DenseMap<const Recurrence *, llvm::Value *> BlockStarts;
  /// By its Next, what each lane of a recurrence has when the stage ends.
  llvm::DenseMap<const llvm::Value *, llvm::AllocaInst *> PerLane;
  llvm::Value *Retries = nullptr;
};

} // namespace lanewise::autovec

#endif
