#include "ripple/OpenMPLoops.h"

#include "ripple/Constructs.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::ripple {

/// Moves \p I before \p Place, with the operands that it has in its own block.
static void hoist(Instruction &I, Instruction &Place) {
  for (Value *Operand : I.operand_values())
    if (auto *Input = dyn_cast<Instruction>(Operand);
        Input && Input->getParent() == I.getParent())
      hoist(*Input, Place);
  I.moveBefore(Place.getIterator());
}

static void annotate(CallInst &StepMarker, Loop &Chunk) {
  auto *Test = dyn_cast<BranchInst>(Chunk.getHeader()->getTerminator());
  BasicBlock *Increment = Chunk.getLoopLatch();
  if (!Test || !Test->isConditional() || !Increment)
    return;
  Value *Tag = StepMarker.getArgOperand(0);
  for (CallInst *Dimension : callsOf(Construct::Loop, *Test->getFunction()))
    if (Dimension->getArgOperand(0) == Tag)
      hoist(*Dimension, *Test);
  IRBuilder<> B(Test);
  Test->setCondition(createConstruct(B, Construct::LoopTest, B.getInt1Ty(),
                                     {Tag, Test->getCondition()}));
  StepMarker.moveBefore(Increment->begin());
  // That honours a `simd` clause, which LLVM would warn of otherwise.
  addStringMetadataToLoop(&Chunk, "llvm.loop.isvectorized", 1);
}

void annotateOpenMPLoops(Function &F) {
  SmallPtrSet<const Value *, 8> Tested;
  for (const CallInst *Test : callsOf(Construct::LoopTest, F))
    Tested.insert(Test->getArgOperand(0));
  for (CallInst *StepMarker : callsOf(Construct::LoopStep, F))
    if (!Tested.contains(StepMarker->getArgOperand(0))) {
      LoopInfo Loops{DominatorTree(F)};
      if (Loop *Chunk = Loops.getLoopFor(StepMarker->getParent()))
        annotate(*StepMarker, *Chunk);
    }
}

} // namespace lanewise::ripple
