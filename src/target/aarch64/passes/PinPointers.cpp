#include "target/aarch64/passes/PinPointers.h"

#include "lower/loops/Inductions.h"
#include "support/Opaque.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/passes/Unroll.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::aarch64 {

using namespace lower;

/// Of 31 general registers.
static constexpr unsigned MaxPinnedPointers = 12;

static void pinPointers(Loop &L, ScalarEvolution &SE) {
  SmallVector<Walk> Walks;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Use *Address = addressOf(I))
        if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(*Address));
            isWalk(Steps, L, SE) &&
            isa<SCEVConstant>(Steps->getStepRecurrence(SE)))
          Walks.push_back({.Address = Address, .Steps = Steps});

  // A lone access does best with an index that it shares with others.
  SmallVector<Group> Groups = groupsOf(Walks, SE);
  erase_if(Groups, [](const Group &Each) { return Each.size() == 1; });
  if (Groups.size() > MaxPinnedPointers)
    return;
  Walks.clear();
  for (const Group &Each : Groups)
    Walks.append(Each);

  // Strength reduction does not see through a freeze.
  for (PHINode *Pointer : addPointers(L, Walks, SE)) {
    BasicBlock *Latch = L.getLoopLatch();
    IRBuilder<> B(Latch->getTerminator());
    Pointer->setIncomingValueForBlock(
        Latch, B.CreateFreeze(Pointer->getIncomingValueForBlock(Latch)));
  }
  SE.forgetLoop(&L);
  DeleteDeadPHIs(L.getHeader());
}

PreservedAnalyses PinPointersPass::run(Function &F,
                                       FunctionAnalysisManager &AM) {
  if (Target::of(F, AM)->registerBits() <= SVEGranuleBits)
    return PreservedAnalyses::all();
  LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
  bool Changed = false;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!L->isInnermost() || !wasOffered(*L))
      continue;
    Changed = true;
    auto &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
    simplifyLoop(L, &AM.getResult<DominatorTreeAnalysis>(F), &Loops, &SE,
                 nullptr, nullptr, /*PreserveLCSSA=*/false);
    if (L->isLoopSimplifyForm())
      pinPointers(*L, SE);
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::aarch64
