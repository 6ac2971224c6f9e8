/// \file
/// Reads the header of an annotated loop, as Clang emits it.

#ifndef LANEWISE_RIPPLE_LOOPS_LOOPHEADER_H
#define LANEWISE_RIPPLE_LOOPS_LOOPHEADER_H

#include "ripple/Constructs.h"
#include "ripple/diagnostics/Diagnostics.h"

namespace lanewise::ripple {

/// `for (counter = start; tested < bound; counter += step)`, and its relatives.
class LoopHeader {
public:
  /// Reports a loop that is not in canonical form. Requires: no local has been
  /// promoted to a register.
  static std::optional<LoopHeader> read(llvm::CallInst &StepMarker,
                                        Diagnostics &Diags);

  /// Runs the test and the increment just once, ahead of the loop, and leaves
  /// \p B at the end of a block that is entered if there is a first iteration.
  /// Returns the number of iterations, an i64.
  llvm::Value *emitTripCount(llvm::IRBuilderBase &B);

  /// Stores the counter's value in iteration \p Base + \p Lane, where the lane
  /// may be null. \p InRange promises that the loop reaches that iteration.
  void setCounter(llvm::IRBuilderBase &B, llvm::Value *Base, llvm::Value *Lane,
                  bool InRange) const;

  block::DimSet dims() const;

  /// Why \p I may not be in the body, if it writes what the header reads.
  llvm::StringRef faultInBody(const llvm::Instruction &I) const;

  /// The annotation's `loop` calls, one for each dimension.
  llvm::SmallVector<llvm::CallInst *, 2> Dimensions;
  /// Likewise the `share` calls, one for each thread annotation.
  llvm::SmallVector<llvm::CallInst *, 1> Shares;
  llvm::AllocaInst *Counter = nullptr;
  /// Goes to the body, or else past the loop.
  llvm::BranchInst *Test = nullptr;
  /// The block of the increment, which follows the last block of the body.
  llvm::BasicBlock *Increment = nullptr;
  llvm::MDNode *Metadata = nullptr;

private:
  bool readIncrement(llvm::ArrayRef<llvm::BasicBlock *> Blocks);
  bool readTest(llvm::Value *Condition);
  bool readsCounter(const llvm::Value *V) const;
  bool dependsOnCounter(const llvm::Value *V) const;
  bool isOffsetCounter(llvm::Value *V);
  bool mayWrap() const;
  llvm::Value *stepsToBound(llvm::IRBuilderBase &B, llvm::Value *From) const;
  llvm::Value *countLaps(llvm::IRBuilderBase &B) const;
  llvm::Value *along(llvm::IRBuilderBase &B, llvm::Value *V) const;
  const llvm::Instruction *
  findSideEffect(llvm::ArrayRef<llvm::BasicBlock *> Blocks) const;

  llvm::BranchInst *BackEdge = nullptr;
  llvm::StoreInst *Advance = nullptr;
  /// What is added to the counter, or taken from it; in elements for a pointer.
  llvm::Value *Amount = nullptr;
  bool Subtracts = false;
  uint64_t ElementSize = 1;

  llvm::Value *Tested = nullptr;
  llvm::Value *Bound = nullptr;
  llvm::CmpInst::Predicate Relation = llvm::CmpInst::ICMP_NE;
  /// Whether the counter's values are a range of signed or of unsigned numbers,
  /// if the header shows it.
  std::optional<bool> Signed;
  bool TestsOffset = false;
  /// Whether it would be undefined for the counter to wrap round.
  bool NoWrap = false;
  /// Where the test goes from the counter's type to a wider one, if it does.
  llvm::CastInst *Widening = nullptr;

  /// An i64 or a pointer, and an i64. Set by emitTripCount.
  llvm::Value *Start = nullptr;
  llvm::Value *Step = nullptr;
  /// The sign of the step, and its magnitude.
  llvm::Value *Falls = nullptr;
  llvm::Value *Stride = nullptr;
};

/// A block that follows \p Previous. Until all annotated loops are expanded,
/// the order of blocks stands for that of the source.
llvm::BasicBlock *createBlockAfter(llvm::BasicBlock *Previous);

} // namespace lanewise::ripple

#endif
