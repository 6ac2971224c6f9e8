#include "ripple/loops/OpenMPLoops.h"

#include "ripple/Constructs.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::ripple {

/// Moves \p I before \p Place, with what \p Chunk computes for it, if it can.
static bool hoist(Instruction &I, Instruction &Place, const Loop &Chunk) {
  if (isa<PHINode, InvokeInst>(I))
    return false;
  for (Value *Operand : I.operand_values())
    if (!Chunk.isLoopInvariant(Operand) &&
        !hoist(*cast<Instruction>(Operand), Place, Chunk))
      return false;
  I.moveBefore(Place.getIterator());
  return true;
}

/// The first way out of \p Chunk that is neither a sanitizer's nor a throw.
static BranchInst *testOf(const Loop &Chunk) {
  for (BasicBlock *Block : Chunk.blocks())
    if (auto *Test = dyn_cast<BranchInst>(Block->getTerminator());
        Test && Chunk.isLoopExiting(Block) &&
        !Test->hasMetadata(LLVMContext::MD_nosanitize))
      return Test;
  return nullptr;
}

static void annotate(CallInst &StepMarker, Loop &Chunk,
                     const DominatorTree &Dominators) {
  BranchInst *Test = testOf(Chunk);
  BasicBlock *Increment = Chunk.getLoopLatch();
  if (!Test || !Increment)
    return;
  Value *Tag = StepMarker.getArgOperand(0);
  for (CallInst *Dimension : callsOf(Construct::Loop, *Test->getFunction()))
    if (Dimension->getArgOperand(0) == Tag && !hoist(*Dimension, *Test, Chunk))
      return;
  IRBuilder<> B(Test);
  Test->setCondition(createConstruct(B, Construct::LoopTest, B.getInt1Ty(),
                                     {Tag, Test->getCondition()}));
  // A sanitizer's checks split the increment into several blocks.
  auto Above = [&] { return Dominators[Increment]->getIDom()->getBlock(); };
  while (Above()->getTerminator()->hasMetadata(LLVMContext::MD_nosanitize))
    Increment = Above();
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
      DominatorTree Dominators(F);
      LoopInfo Loops(Dominators);
      if (Loop *Chunk = Loops.getLoopFor(StepMarker->getParent()))
        annotate(*StepMarker, *Chunk, Dominators);
    }
}

} // namespace lanewise::ripple
