#include "target/aarch64/faults/OddLengths.h"

#include "support/Opaque.h"
#include "support/Remarks.h"
#include "target/aarch64/AArch64.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

/// Stands in for the attribute, and holds its least value.
constexpr StringLiteral PutAsideAttr = "lanewise-least-vscale";
constexpr unsigned GreatestVScale = 16;

void guardRemainder(Instruction &Remainder) {
  Value *Count = Remainder.getOperand(0);
  Value *Step = Remainder.getOperand(1);
  IRBuilder<> B(&Remainder);
  Step = opaqueCopy(B, Step);
  Value *Below = B.CreateSub(Step, ConstantInt::get(Step->getType(), 1));
  Value *Masked = B.CreateAnd(Count, Below);
  BasicBlock *Before = Remainder.getParent();
  Instruction *Odd = SplitBlockAndInsertIfThen(
      B.CreateIsNotNull(B.CreateAnd(Step, Below)), &Remainder,
      /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(&Remainder);
  PHINode *Merged = B.CreatePHI(Step->getType(), 2);
  Remainder.replaceAllUsesWith(Merged);
  Remainder.moveBefore(Odd->getIterator());
  Remainder.setOperand(1, Step);
  Merged->addIncoming(Masked, Before);
  Merged->addIncoming(&Remainder, Odd->getParent());
}

bool isScalable(const Instruction &I) {
  return any_of(I.operand_values(), [](const Value *Operand) {
    return Operand->getType()->isScalableTy();
  });
}

/// Without the attribute, LLVM gives up on a very short loop unless only
/// vectors of a fixed size are in question. With it, it would choose those
/// anyway.
void fixSizeOfShortLoops(Function &F, FunctionAnalysisManager &AM) {
  constexpr const char *ScalableMD = "llvm.loop.vectorize.scalable.enable";
  auto &Evolution = AM.getResult<ScalarEvolutionAnalysis>(F);
  unsigned Short =
      AM.getResult<TargetIRAnalysis>(F).getMinTripCountTailFoldingThreshold();
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (unsigned Trips = Evolution.getSmallConstantTripCount(L);
        Trips != 0 && Trips <= Short && !findOptionMDForLoop(L, ScalableMD))
      addStringMetadataToLoop(L, ScalableMD, 0);
}

} // namespace

PreservedAnalyses AllowOddLengthsPass::run(Function &F,
                                           FunctionAnalysisManager &AM) {
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  if (Range.isValid() && Range.getVScaleRangeMax() == GreatestVScale &&
      Range.getVScaleRangeMin() != GreatestVScale && !mayBeStreaming(F) &&
      F.getFnAttribute("target-cpu").getValueAsString() == "generic" &&
      !AM.getResult<LoopAnalysis>(F).empty()) {
    F.addFnAttr(PutAsideAttr, std::to_string(Range.getVScaleRangeMin()));
    F.removeFnAttr(Attribute::VScaleRange);
    fixSizeOfShortLoops(F, AM);
  }
  return PreservedAnalyses::all();
}

PreservedAnalyses FinishOddLengthsPass::run(Function &F,
                                            FunctionAnalysisManager &AM) {
  if (!F.hasFnAttribute(PutAsideAttr))
    return PreservedAnalyses::all();
  F.addFnAttr(Attribute::getWithVScaleRangeArgs(
      F.getContext(), F.getFnAttributeAsParsedInteger(PutAsideAttr),
      GreatestVScale));
  F.removeFnAttr(PutAsideAttr);

  SmallVector<Instruction *> Remainders;
  for (Instruction &I : instructions(F))
    if (I.getOpcode() == Instruction::URem && I.getType()->isIntegerTy() &&
        SCEVExprContains(
            AM.getResult<ScalarEvolutionAnalysis>(F).getSCEV(I.getOperand(1)),
            IsaPred<SCEVVScale>))
      Remainders.push_back(&I);
  if (any_of(instructions(F), isScalable))
    reportSafeguard(F, "kept LLVM's vector code in this function right at SVE "
                       "lengths that are no power of two");
  for (Instruction *Remainder : Remainders)
    guardRemainder(*Remainder);
  return Remainders.empty() ? PreservedAnalyses::all()
                            : PreservedAnalyses::none();
}

} // namespace lanewise::aarch64
