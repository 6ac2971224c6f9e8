/// \file
/// Takes the exits out of a stage, and makes the loads that they need safe.
///
/// The array of a search may end at the element that ends the search. So a
/// *scanned* load reads only aligned blocks that hold an element which the
/// source reads, as the C library's `strlen` does. That crosses no page and no
/// granule of a tagged heap, and Valgrind allows it.
///
/// The stage aligns its first scanned load. A second one then straddles two
/// blocks, of which the iteration before has read from the earlier. A *probe*,
/// which is a copy of the exits, finds whether the source gets to the later:
///
///     lanes    0 1 2 3 4 5 6 7
///     a      | . . . . . . . . |
///     b    . . . . . | . . . . . . . . |
///              probe

#ifndef LANEWISE_AUTOVEC_NESTS_STAGEEXITS_H
#define LANEWISE_AUTOVEC_NESTS_STAGEEXITS_H

#include "autovec/nests/StageRecurrences.h"

namespace lanewise::autovec {

class StageExits {
public:
  /// \p Base is the first iteration of the block.
  StageExits(Stage &Copy, const StageBlocks &Blocks,
             llvm::ValueToValueMapTy &Copies, llvm::Value *Base)
      : Copy(Copy), Facts(Copy.Facts), Blocks(Blocks), Copies(Copies),
        Base(Base), B(Blocks.Top->getTerminator()) {}

  /// A counted exit is never taken in a block. A lane that would take another
  /// sets a flag, and goes on.
  void remove();

  /// Rewrites the scanned loads, and stops the block if a flag is set.
  /// Requires: the rest of the body has been rewritten.
  void addStops();

private:
  llvm::Instruction *copyOf(const llvm::Value *Original) {
    return llvm::cast<llvm::Instruction>(Copies[Original]);
  }
  llvm::AllocaInst *createFlag();
  llvm::Value *hasLeft();
  llvm::Value *isLaneBelow(llvm::IRBuilderBase &At, llvm::Value *Count);
  void stopIf(llvm::Value *Condition);
  llvm::Value *loadAligned(const llvm::Instruction &Load, llvm::Value *First);
  void rewriteFirst(const llvm::Instruction &Load);
  void rewriteSecond(const llvm::Instruction &Load);
  void copyBodyAsProbe(llvm::ValueToValueMapTy &InProbe);
  llvm::Value *isWithinStage();

  Stage &Copy;
  const LoopFacts &Facts;
  const StageBlocks &Blocks;
  llvm::ValueToValueMapTy &Copies;
  llvm::Value *Base;
  llvm::IRBuilder<> B;
  /// One for each exit, since a lane that has left may compute poison.
  llvm::SmallVector<llvm::AllocaInst *, 2> Flags;
};

} // namespace lanewise::autovec

#endif
