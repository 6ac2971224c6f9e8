#include "target/wasm/Counters.h"

#include "support/Loops.h"
#include "support/Marks.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise::wasm {

/// Whether \p L walks through an array, which is smaller than the memory.
static bool walksArray(const Loop &L, ScalarEvolution &Evolution) {
  constexpr unsigned StepBits = 16;
  return any_of(*L.getHeader(), [&](Instruction &I) {
    Value *Address = getLoadStorePointerOperand(&I);
    const auto *Moving =
        Address ? dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Address))
                : nullptr;
    const auto *Step = Moving && Moving->getLoop() == &L
                           ? dyn_cast<SCEVConstant>(Moving->getOperand(1))
                           : nullptr;
    return Step && Moving->isAffine() &&
           Step->getAPInt().isSignedIntN(StepBits);
  });
}

static bool narrowCounter(Loop &L, ScalarEvolution &Evolution) {
  BasicBlock *Before = L.getLoopPredecessor();
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Before || !Test || !leavesOnlyAtLatch(L))
    return false;
  IntegerType *Ty = Test->getDataLayout().getIntPtrType(Test->getContext());
  const SCEV *Repeats = Evolution.getBackedgeTakenCount(&L);
  SCEVExpander Expander(Evolution, "");
  if (isa<SCEVCouldNotCompute>(Repeats) ||
      Repeats->getType()->getScalarSizeInBits() <= Ty->getBitWidth() ||
      !walksArray(L, Evolution) ||
      !Expander.isSafeToExpandAt(Repeats, Before->getTerminator()))
    return false;
  Value *First = Expander.expandCodeFor(Evolution.getTruncateExpr(Repeats, Ty),
                                        Ty, Before->getTerminator());
  Evolution.forgetLoop(&L);

  auto *End = cast<BranchInst>(L.getLoopLatch()->getTerminator());
  PHINode *Left = PHINode::Create(Ty, 2, "", L.getHeader()->begin());
  IRBuilder<> B(End);
  Value *Next = B.CreateSub(Left, ConstantInt::get(Ty, 1));
  for (BasicBlock *From : predecessors(L.getHeader()))
    Left->addIncoming(From == Before ? First : Next, From);
  End->setCondition(L.contains(End->getSuccessor(0)) ? B.CreateIsNotNull(Left)
                                                     : B.CreateIsNull(Left));
  RecursivelyDeleteTriviallyDeadInstructions(Test);
  DeleteDeadPHIs(L.getHeader());
  return true;
}

PreservedAnalyses NarrowCountersPass::run(Function &F,
                                          FunctionAnalysisManager &AM) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  bool Changed = false;
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    Changed |= L->isInnermost() &&
               narrowCounter(*L, AM.getResult<ScalarEvolutionAnalysis>(F));
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::wasm
