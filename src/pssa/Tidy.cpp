/// \file
/// Works on all the edges into a block at once. LLVM's utilities take one edge
/// at a time and scan the phis for each, which is quadratic at a wide join.

#include "pssa/Tidy.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lanewise::pssa {

/// Blocks that lead only to one join, and the block that leads to each.
using Detours = SmallMapVector<BasicBlock *, BasicBlock *, 4>;
using BlockSet = SmallPtrSet<BasicBlock *, 4>;

static bool isJump(const Instruction &Inst) {
  const auto *Branch = dyn_cast<BranchInst>(&Inst);
  return Branch && Branch->isUnconditional();
}

/// Makes the edges into \p Skipped go straight to \p Join.
static void bypass(const Detours &Skipped, BasicBlock &Join) {
  for (PHINode &Phi : Join.phis()) {
    for (unsigned I : seq(Phi.getNumIncomingValues())) {
      BasicBlock *Middle = Phi.getIncomingBlock(I);
      BasicBlock *From = Skipped.lookup(Middle);
      if (!From)
        continue;
      Phi.setIncomingBlock(I, From);
      for (unsigned Edges = pred_size(Middle); Edges > 1; --Edges)
        Phi.addIncoming(Phi.getIncomingValue(I), From);
    }
  }
  for (auto [Middle, From] : Skipped) {
    Instruction *Jump = Middle->getTerminator();
    if (MDNode *LoopID = Jump->getMetadata(LLVMContext::MD_loop))
      From->getTerminator()->setMetadata(LLVMContext::MD_loop, LoopID);
    Jump->eraseFromParent();
    Middle->replaceAllUsesWith(&Join);
  }
}

/// \p Earlier has the blocks before \p Join, and \p Latches those that were
/// given a back edge.
static Detours findEmptyEdges(BasicBlock &Join, const BlockSet &Earlier,
                              BlockSet &Latches) {
  Detours Found;
  // A phi cannot tell two edges from one block apart.
  BlockSet Sources(from_range, predecessors(&Join));
  for (BasicBlock *Middle : predecessors(&Join)) {
    if (!isJump(Middle->front()))
      continue;
    BasicBlock *From = Middle->getUniquePredecessor();
    if (!From || !Sources.insert(From).second)
      continue;
    // Two loops with one latch would share its metadata.
    if (Earlier.contains(Middle) || Latches.insert(From).second)
      Found[Middle] = From;
  }
  return Found;
}

/// If only bare landing pads of one kind lead to \p Join, puts one there in
/// their stead and returns them.
static Detours shareLandingPad(BasicBlock &Join, const BlockSet &Earlier) {
  // Of two earlier blocks neither dominates the join, so only its phis can use
  // their pads.
  if (!Join.hasNPredecessorsOrMore(2))
    return {};
  Detours Pads;
  LandingPadInst *Model = nullptr;
  for (BasicBlock *Middle : predecessors(&Join)) {
    auto *Pad = dyn_cast<LandingPadInst>(&Middle->front());
    if (!Pad || !isJump(*Pad->getNextNode()) || !Earlier.contains(Middle) ||
        !Middle->hasNPredecessors(1))
      return {};
    if (Model &&
        (!Pad->isIdenticalTo(Model) || Pad->isCleanup() != Model->isCleanup()))
      return {};
    Model = Pad;
    Pads[Middle] = Middle->getSinglePredecessor();
  }

  SmallVector<PHINode *> Exceptions;
  for (PHINode &Phi : Join.phis()) {
    auto IsOwnPad = [&](const Use &U) {
      return U == &Phi.getIncomingBlock(U)->front();
    };
    if (all_of(Phi.incoming_values(), IsOwnPad))
      Exceptions.push_back(&Phi);
    else if (any_of(Phi.incoming_values(), IsOwnPad))
      return {};
  }

  Instruction *Shared = Model->clone();
  Shared->insertBefore(Join.getFirstNonPHIIt());
  for (PHINode *Phi : Exceptions) {
    Shared->takeName(Phi);
    Phi->replaceAllUsesWith(Shared);
    Phi->eraseFromParent();
  }
  return Pads;
}

void tidy(ArrayRef<BasicBlock *> Blocks) {
  SmallVector<BasicBlock *> Dead;
  BlockSet Earlier, Latches;
  for (BasicBlock *Join : Blocks) {
    Detours Skipped = shareLandingPad(*Join, Earlier);
    if (Skipped.empty())
      Skipped = findEmptyEdges(*Join, Earlier, Latches);
    bypass(Skipped, *Join);
    append_range(Dead, Skipped.keys());
    Earlier.insert(Join);
  }
  for (BasicBlock *Block : Dead)
    Block->eraseFromParent();
}

} // namespace lanewise::pssa
