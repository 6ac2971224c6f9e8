/// \file
/// What a loop does most of the time, and a copy of it that does only that:
///
/// - A loop over a tile, such as one that runs `min(n - i, 32)` times, has a
///   constant count everywhere but at the edge of the matrix.
/// - Away from that edge, the tests for it in the loop all go one way, and an
///   annotated loop across the tile is one block with no remainder.
/// - An index of 32 bits does not wrap round, so its address moves evenly.
///
/// These are guesses. A test ahead of the loop picks the copy if they hold.

#ifndef LANEWISE_LOWER_LOOPS_COMMONCASE_H
#define LANEWISE_LOWER_LOOPS_COMMONCASE_H

#include "lower/loops/Inductions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace lanewise::lower {

class CommonCase {
public:
  /// Requires: \p L and its loops are in simplified and LCSSA form.
  CommonCase(llvm::Loop &L, llvm::ScalarEvolution &SE, llvm::LoopInfo &Loops,
             llvm::DominatorTree &Dominators);

  /// The most iterations, or 0 if that is no constant.
  unsigned count() const { return Count; }
  /// The blocks that run.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const {
    return Live.getArrayRef();
  }
  /// Whether an inner loop still repeats.
  bool hasInnerLoop() const { return InnerLoop; }
  /// Whether an iteration is shorter than in general, even if not unrolled.
  bool isSimpler() const { return !Taken.empty() || !NoWraps.empty(); }

  /// Returns the loop for this case, which is the original if nothing had to be
  /// guessed. Keeps the analyses and the forms of the loops.
  llvm::Loop &specialise();

private:
  /// Something that is taken to hold, and can be tested ahead of the loop.
  struct Comparison {
    llvm::CmpInst::Predicate Predicate;
    const llvm::SCEV *Left;
    const llvm::SCEV *Right;
  };

  unsigned guessCount(const llvm::Loop &Of);
  void assumeCount(const llvm::Loop &Of, unsigned Iterations);
  void findCount();
  std::optional<bool> assumeInvariant(const llvm::SCEV *Condition);
  std::optional<bool> assumeInRange(llvm::ICmpInst &Test);
  std::optional<bool> assumeWay(llvm::BranchInst &Branch);
  void followBranches();
  void findWalk(llvm::Use &Address);

  llvm::Value *emitTest();
  llvm::Loop &copyUnder(llvm::Value *Test, llvm::ValueToValueMapTy &Copies);

  llvm::Loop &L;
  llvm::ScalarEvolution &SE;
  llvm::LoopInfo &Loops;
  llvm::DominatorTree &Dominators;

  unsigned Count = 0;
  bool InnerLoop = false;
  llvm::SetVector<llvm::BasicBlock *> Live;
  llvm::SmallVector<Walk> Walks;

  /// The loops with a count, and the branches with a way, that was guessed.
  llvm::SmallPtrSet<const llvm::Loop *, 2> Counted;
  llvm::MapVector<llvm::BranchInst *, bool> Taken;

  /// What the test asks.
  llvm::SmallVector<Comparison> Assumed;
  llvm::SmallSetVector<const llvm::SCEVPredicate *, 4> NoWraps;
};

} // namespace lanewise::lower

#endif
