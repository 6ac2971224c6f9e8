#include "analysis/Overlap.h"

#include "support/Loops.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise {

bool mayMeet(int64_t FirstSize, int64_t SecondSize, int64_t Distance,
             int64_t Period) {
  // The second starts this far past the last place from which it would miss.
  int64_t Into = Distance + SecondSize - 1;
  if (Period != 0)
    Into = mod(Into, std::abs(Period));
  return Into >= 0 && Into < FirstSize + SecondSize - 1;
}

Extent Extent::swept(IRBuilderBase &B, Value *Stride, Value *Steps) const {
  Value *Zero = B.getInt64(0);
  if (Stride == Zero)
    return *this;
  Value *Falls = B.CreateIsNeg(Stride);
  Value *Down = B.CreateMul(Steps, B.CreateSelect(Falls, Stride, Zero));
  Value *Up = B.CreateMul(Steps, B.CreateSelect(Falls, Zero, Stride));
  return {.Low = B.CreateAdd(Low, Down), .High = B.CreateAdd(High, Up)};
}

Extent Extent::moved(IRBuilderBase &B, Value *By) const {
  return {.Low = B.CreateAdd(Low, By), .High = B.CreateAdd(High, By)};
}

Extent Extent::bytes(IRBuilderBase &B, int64_t From, int64_t To) const {
  return {.Low = B.CreateAdd(Low, B.getInt64(From)),
          .High = B.CreateAdd(High, B.getInt64(To - 1))};
}

Extent between(IRBuilderBase &B, Value *First, Value *Last) {
  if (First == Last)
    return {.Low = First, .High = Last};
  Value *Low = B.CreateBinaryIntrinsic(Intrinsic::smin, First, Last);
  return {.Low = Low,
          .High = B.CreateBinaryIntrinsic(Intrinsic::smax, First, Last)};
}

std::optional<std::array<const SCEV *, 2>> distancesIn(const Loop &L,
                                                       const SCEV *From,
                                                       const SCEV *To,
                                                       ScalarEvolution &SE) {
  From = SE.getLosslessPtrToIntExpr(From);
  To = SE.getLosslessPtrToIntExpr(To);
  if (isa<SCEVCouldNotCompute>(From) || isa<SCEVCouldNotCompute>(To) ||
      From->getType() != To->getType())
    return std::nullopt;
  const SCEV *Gap = SE.getMinusSCEV(To, From);
  std::array Ends{Gap, Gap};
  if (const auto *Chain = dyn_cast<SCEVAddRecExpr>(Gap);
      Chain && Chain->getLoop() == &L && Chain->isAffine() &&
      leavesOnlyAtLatch(L) && SE.loopHasNoAbnormalExits(&L) &&
      SE.hasLoopInvariantBackedgeTakenCount(&L))
    Ends = {Chain->getStart(),
            Chain->evaluateAtIteration(SE.getBackedgeTakenCount(&L), SE)};
  // A shorter distance might change its sign on the way.
  if (Ends[0] != Ends[1] && !Gap->getType()->isIntegerTy(64))
    return std::nullopt;
  // A recurrence of an earlier loop would add to that.
  auto IsForeign = [&](const SCEV *Part) {
    const auto *Chain = dyn_cast<SCEVAddRecExpr>(Part);
    return Chain && !Chain->getLoop()->contains(&L);
  };
  for (const SCEV *End : Ends)
    if (!SE.properlyDominates(End, L.getHeader()) ||
        !SE.isLoopInvariant(End, &L) || SCEVExprContains(End, IsForeign) ||
        !SCEVExpander(SE, "").isSafeToExpand(End))
      return std::nullopt;
  return Ends;
}

Value *emitDisjoint(IRBuilderBase &B, Extent First, Extent Second) {
  Value *FirstLength = B.CreateSub(First.High, First.Low);
  Value *Reach = B.CreateAdd(FirstLength, B.CreateSub(Second.High, Second.Low));
  // Addresses wrap round at the size of a pointer.
  Type *Address = B.getIntPtrTy(B.GetInsertBlock()->getDataLayout());
  Value *Gap = B.CreateTrunc(B.CreateSub(First.High, Second.Low), Address);
  return B.CreateICmpUGT(B.CreateZExt(Gap, Reach->getType()), Reach);
}

/// Moves to the top of \p To what only that needs of \p V, if it is in \p From.
static void sink(Value *V, const BasicBlock &From, BasicBlock &To) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getParent() != &From || isa<PHINode>(I) ||
      I->mayReadOrWriteMemory() || I->isUsedOutsideOfBlock(&To))
    return;
  I->moveBefore(To.begin());
  for (Value *Operand : I->operand_values())
    sink(Operand, From, To);
}

void branchOnEach(BasicBlock &From, Value *Checks, BasicBlock &Otherwise) {
  Instruction *Jump = From.getTerminator();
  IRBuilder<> B(Jump);
  MDNode *Likely = MDBuilder(B.getContext()).createLikelyBranchWeights();
  auto Branch = [&](Value *Test, BasicBlock *Then, BasicBlock *Else) {
    BasicBlock *Own = BasicBlock::Create(B.getContext(), "", From.getParent(),
                                         From.getNextNode());
    B.SetInsertPoint(Own);
    B.CreateCondBr(Test, Then, Else, Likely);
    sink(Test, From, *Own);
    return Own;
  };
  // Takes apart what nothing else uses.
  auto Split = [](Value *V, unsigned Opcode) -> std::pair<Value *, Value *> {
    auto *Both = dyn_cast<BinaryOperator>(V);
    if (!Both || Both->getOpcode() != Opcode || !Both->use_empty())
      return {nullptr, V};
    std::pair Parts(Both->getOperand(0), Both->getOperand(1));
    Both->eraseFromParent();
    return Parts;
  };
  BasicBlock *Next = Jump->getSuccessor(0);
  while (Checks) {
    auto [Earlier, Term] = Split(Checks, Instruction::And);
    auto [First, Second] = Split(Term, Instruction::Or);
    BasicBlock *Last = Branch(Second, Next, &Otherwise);
    Next = First ? Branch(First, Next, Last) : Last;
    Checks = Earlier;
  }
  Jump->setSuccessor(0, Next);
}

} // namespace lanewise
