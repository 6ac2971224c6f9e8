/// \file
/// Undoes `collapse`, whether OpenMP or a person has done it:
///
///     for (i = 0; i < n; ++i)            for (row = 0; left > 0; ++row)
///       a[i] += b[i % w] * c[i / w]  =>    for (x = 0; x < min(w, left); ++x)
///                                            a[i++] += b[x] * c[row]

#include "analysis/Profile.h"
#include "autovec/LoopID.h"
#include "autovec/rewrites/Steps.h"
#include "support/Loops.h"
#include "support/Opaque.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::autovec {

namespace {

/// Shorter rows are better taken several to a vector.
constexpr uint64_t ShortestRow = 16;

struct Division {
  bool operator==(const Division &) const = default;

  const SCEVAddRecExpr *Counter;
  Value *Divisor;
  bool IsSigned;
};

/// If \p I is the quotient or the remainder of a counter that goes up by 1.
std::optional<Division> divisionIn(Instruction &I, const Loop &L,
                                   ScalarEvolution &SE) {
  Value *Divisor = I.isIntDivRem() ? I.getOperand(1) : nullptr;
  const APInt *Known = nullptr;
  if (match(&I, m_LShr(m_Value(), m_APInt(Known))) &&
      Known->ult(Known->getBitWidth() - 1))
    Divisor =
        ConstantInt::get(I.getType(), uint64_t{1} << Known->getZExtValue());
  else if (match(&I, m_And(m_Value(), m_LowBitMask(Known))))
    Divisor = ConstantInt::get(I.getType(), *Known + 1);
  if (!Divisor || !I.getType()->isIntegerTy() ||
      I.getType()->getIntegerBitWidth() > 64 || !L.isLoopInvariant(Divisor) ||
      (match(Divisor, m_APInt(Known)) &&
       (Known->ult(ShortestRow) || Known->getActiveBits() > 30)))
    return std::nullopt;
  const auto *Counter = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(I.getOperand(0)));
  bool IsSigned = is_contained<unsigned>({Instruction::SDiv, Instruction::SRem},
                                         I.getOpcode());
  if (!Counter || Counter->getLoop() != &L ||
      !Counter->getStepRecurrence(SE)->isOne())
    return std::nullopt;
  return Division{.Counter = Counter, .Divisor = Divisor, .IsSigned = IsSigned};
}

/// The first that each iteration makes.
std::optional<Division> firstDivision(Loop &L, const Analyses &With) {
  ScalarEvolution &SE = With.Evolution;
  if (!leavesOnlyAtLatch(L) || !L.isInnermost() ||
      !isa<BranchInst>(L.getLoopLatch()->getTerminator()) ||
      !SE.hasLoopInvariantBackedgeTakenCount(&L) ||
      !isComputableAhead(SE.getBackedgeTakenCount(&L), L, SE))
    return std::nullopt;
  for (Instruction &I : *L.getHeader()) {
    if (std::optional<Division> Found = divisionIn(I, L, SE);
        Found && isComputableAhead(Found->Counter->getStart(), L, SE))
      return Found;
    if (!isGuaranteedToTransferExecutionToSuccessor(&I))
      break;
  }
  return std::nullopt;
}

/// Makes sure that the counter is never negative and does not wrap round.
void requireRising(Site &Here) {
  ScalarEvolution &SE = Here.with().Evolution;
  Division Own = firstDivision(Here.loop(), Here.with()).value();
  if ((!Own.IsSigned || SE.isKnownNonNegative(Own.Counter)) &&
      isa<SCEVAddRecExpr>(SE.getZeroExtendExpr(
          Own.Counter, Type::getInt128Ty(SE.getContext()))))
    return;
  Here.makeFallback();
  Own = firstDivision(Here.loop(), Here.with()).value();
  IRBuilder<> B(Here.checkpoint());
  auto Ahead = [&](const SCEV *S) {
    return B.CreateZExt(B.CreateFreeze(Here.expand(S)), B.getInt64Ty());
  };
  Value *First = Ahead(Own.Counter->getStart());
  Value *Last = B.CreateBinaryIntrinsic(
      Intrinsic::uadd_sat, First,
      Ahead(Here.with().Evolution.getBackedgeTakenCount(&Here.loop())));
  unsigned Bits = Own.Divisor->getType()->getIntegerBitWidth() - Own.IsSigned;
  Here.require(B.CreateICmpULT(Last, B.getInt64(maxUIntN(Bits))));
  Here.refresh();
}

} // namespace

bool dividesCounter(Loop &L, const Analyses &With) {
  return firstDivision(L, With).has_value();
}

bool splitAtQuotient(Site &Here) {
  requireRising(Here);
  Loop &L = Here.loop();
  ScalarEvolution &SE = Here.with().Evolution;
  Division Own = firstDivision(L, Here.with()).value();
  SmallVector<Instruction *> Replaced;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (divisionIn(I, L, SE) == Own)
        Replaced.push_back(&I);
  double Trips = tripsOf(L, Here.with(), /*EndsSoon=*/false).Count;
  double InRow = std::min(Trips, GuessedTrips);
  if (const auto *Known = dyn_cast<ConstantInt>(Own.Divisor))
    InRow = std::min<double>(Trips, Known->getZExtValue());
  BasicBlock *Before = L.getLoopPreheader();
  BasicBlock *Header = L.getHeader();
  BasicBlock *Latch = L.getLoopLatch();
  BasicBlock *Exit = L.getUniqueExitBlock();
  Type *Ty = Own.Divisor->getType();
  SCEVExpander Expander(SE, "", /*PreserveLCSSA=*/false);
  auto Ahead = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, S->getType(), Before->getTerminator());
  };
  IRBuilder<> B(Before->getTerminator());
  Value *BackEdges =
      B.CreateZExt(Ahead(SE.getBackedgeTakenCount(&L)), B.getInt64Ty());
  Value *Start = Ahead(Own.Counter->getStart());
  Value *Length =
      Own.IsSigned
          ? B.CreateBinaryIntrinsic(Intrinsic::abs, Own.Divisor, B.getFalse())
          : Own.Divisor;
  // ScalarEvolution would not let a check repeat a division that might be by 0.
  Value *FirstRow = B.CreateUDiv(Start, Length);
  if (!isa<Constant>(Length) && !match(Start, m_Zero()))
    FirstRow = opaqueCopy(B, FirstRow);
  Value *FirstColumn = B.CreateSub(Start, B.CreateMul(FirstRow, Length));

  BasicBlock *RowStart = Before->splitBasicBlock(Before->getTerminator());
  BasicBlock *RowEnd =
      BasicBlock::Create(B.getContext(), "", Header->getParent(), Exit);
  B.SetInsertPoint(RowStart->begin());
  auto Carry = [&](Value *First) {
    PHINode *Phi = B.CreatePHI(First->getType(), 2);
    Phi->addIncoming(First, Before);
    return Phi;
  };
  for (PHINode &Phi : Header->phis()) {
    PHINode *Outer = Carry(Phi.getIncomingValueForBlock(RowStart));
    Outer->addIncoming(Phi.getIncomingValueForBlock(Latch), RowEnd);
    Phi.setIncomingValueForBlock(RowStart, Outer);
  }
  // It counts back edges, since the iterations may not fit 64 bits.
  PHINode *Left = Carry(BackEdges);
  PHINode *Row = Carry(FirstRow);
  PHINode *Column = Carry(FirstColumn);
  Value *Steps = B.CreateBinaryIntrinsic(
      Intrinsic::umin, Left,
      B.CreateZExt(B.CreateAdd(Length, B.CreateNot(Column)), B.getInt64Ty()));
  Value *Quotient = Own.IsSigned ? B.CreateSelect(B.CreateIsNeg(Own.Divisor),
                                                  B.CreateNeg(Row), Row)
                                 : Row;

  B.SetInsertPoint(Header->begin());
  PHINode *Step = B.CreatePHI(B.getInt64Ty(), 2);
  B.SetInsertPoint(Header->getFirstInsertionPt());
  Value *Remainder = B.CreateNUWAdd(Column, B.CreateTrunc(Step, Ty));
  for (Instruction *I : Replaced)
    I->replaceAllUsesWith(
        is_contained<unsigned>(
            {Instruction::UDiv, Instruction::SDiv, Instruction::LShr},
            I->getOpcode())
            ? Quotient
            : Remainder);
  Instruction *Jump = Latch->getTerminator();
  B.SetInsertPoint(Jump);
  Step->addIncoming(B.getInt64(0), RowStart);
  Step->addIncoming(B.CreateAdd(Step, B.getInt64(1)), Latch);
  B.CreateCondBr(B.CreateICmpEQ(Step, Steps), RowEnd, Header)
      ->copyMetadata(*Jump, {LLVMContext::MD_loop, LLVMContext::MD_dbg});
  Jump->eraseFromParent();

  B.SetInsertPoint(RowEnd);
  Left->addIncoming(B.CreateAdd(Left, B.CreateNot(Steps)), RowEnd);
  Row->addIncoming(B.CreateAdd(Row, ConstantInt::get(Ty, 1)), RowEnd);
  Column->addIncoming(Constant::getNullValue(Ty), RowEnd);
  B.CreateCondBr(B.CreateICmpEQ(Left, Steps), Exit, RowStart)
      ->setMetadata(LLVMContext::MD_loop,
                    makeSettledLoopID(B.getContext(), Unrolling::Never));
  Exit->replacePhiUsesWith(Latch, RowEnd);

  // The rows share the iterations that the loop is expected to have.
  Here.refresh();
  expectTrips(Here.loop(), InRow);
  expectTrips(*Here.loop().getParentLoop(), std::lround(Trips / InRow));
  return true;
}

} // namespace lanewise::autovec
