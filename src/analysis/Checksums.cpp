#include "analysis/Checksums.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

using Kind = Recurrence::Kind;

namespace {

/// What is in the loop and uses a value of the chain, but for \p R itself.
SmallVector<const User *> readersOf(const Recurrence &R, const Loop &L) {
  SmallVector<const User *> Readers;
  for (Instruction *Link : R.Chain)
    for (User *U : Link->users())
      if (auto *I = cast<Instruction>(U);
          L.contains(I) && !R.Chain.contains(I) && I != R.Store)
        Readers.push_back(I);
  return Readers;
}

bool runsAlways(const Recurrence &R, const Loop &L, const Analyses &With) {
  return all_of(drop_begin(R.Chain), [&](const Instruction *Link) {
    return !isa<PHINode, SelectInst>(Link) &&
           With.runsAlways(Link->getParent(), L);
  });
}

/// A value as `Factor * Current + Rest`.
struct Multiple {
  const SCEV *Factor;
  const SCEV *Rest;
};

class LinearChain {
public:
  LinearChain(const Recurrence &R, ScalarEvolution &SE) : R(R), SE(SE) {}

  std::optional<Multiple> of(Value *V) {
    if (!Known.contains(V)) {
      std::optional<Multiple> Result = compute(V);
      Known[V] = Result;
    }
    return Known[V];
  }

private:
  std::optional<Multiple> compute(Value *V);

  const Recurrence &R;
  ScalarEvolution &SE;
  DenseMap<const Value *, std::optional<Multiple>> Known;
};

std::optional<Multiple> LinearChain::compute(Value *V) {
  Type *Ty = R.Current->getType();
  if (V == R.Current)
    return Multiple{.Factor = SE.getOne(Ty), .Rest = SE.getZero(Ty)};
  if (!is_contained(R.Chain, V))
    return Multiple{.Factor = SE.getZero(Ty), .Rest = SE.getSCEV(V)};
  auto *Step = dyn_cast<BinaryOperator>(V);
  std::optional<Multiple> Left = Step ? of(Step->getOperand(0)) : std::nullopt;
  std::optional<Multiple> Right = Step ? of(Step->getOperand(1)) : std::nullopt;
  if (!Left || !Right)
    return std::nullopt;
  auto Times = [&](Multiple Own, const SCEV *By) {
    return Multiple{.Factor = SE.getMulExpr(Own.Factor, By),
                    .Rest = SE.getMulExpr(Own.Rest, By)};
  };
  unsigned Bits = Ty->getIntegerBitWidth();
  if (const APInt *Shift = nullptr;
      match(Step, m_Shl(m_Value(), m_APInt(Shift))) && Shift->ult(Bits))
    return Times(*Left, SE.getConstant(
                            APInt::getOneBitSet(Bits, Shift->getZExtValue())));
  if (Step->getOpcode() == Instruction::Mul && Right->Factor->isZero())
    return Times(*Left, Right->Rest);
  if (Step->getOpcode() == Instruction::Mul && Left->Factor->isZero())
    return Times(*Right, Left->Rest);
  if (Step->getOpcode() == Instruction::Sub)
    Right = Times(*Right, SE.getMinusOne(Ty));
  else if (Step->getOpcode() != Instruction::Add)
    return std::nullopt;
  return Multiple{.Factor = SE.getAddExpr(Left->Factor, Right->Factor),
                  .Rest = SE.getAddExpr(Left->Rest, Right->Rest)};
}

bool classifyLinear(Recurrence &R, const Loop &L, ScalarEvolution &SE) {
  std::optional<Multiple> Next = LinearChain(R, SE).of(R.Next);
  if (!Next || !SE.isLoopInvariant(Next->Factor, &L))
    return false;
  bool IsSteady = SE.isLoopInvariant(Next->Rest, &L);
  R.Is = IsSteady ? Kind::Congruential : Kind::Horner;
  R.Factor = Next->Factor;
  R.Amount = IsSteady ? Next->Rest : nullptr;
  return IsSteady || readersOf(R, L).empty();
}

bool classifyCapped(Recurrence &R, const Loop &L, ScalarEvolution &SE) {
  // The sum of all lanes has to fit 64 bits.
  Type *Ty = R.Current->getType();
  if (Ty->getIntegerBitWidth() > 32 || !readersOf(R, L).empty())
    return false;
  R.Is = Kind::Capped;
  R.Amount = SE.getMinusOne(Ty);
  Value *Term = nullptr;
  if (R.Chain.size() == 2)
    return match(R.Next, m_c_Intrinsic<Intrinsic::uadd_sat>(
                             m_Specific(R.Current), m_Value(Term))) &&
           Term != R.Current;
  // The sum may be made in a wider type.
  Value *Step = R.Next;
  bool IsWidened = match(Step, m_Trunc(m_Value(Step)));
  auto *Cap = dyn_cast<MinMaxIntrinsic>(Step);
  Value *Sum = nullptr;
  Value *Most = nullptr;
  if (!Cap || !Cap->isMin() || R.Chain.size() != (IsWidened ? 5U : 3U) ||
      !match(Cap, m_c_MaxOrMin(
                      m_CombineAnd(m_Value(Sum),
                                   m_c_Add(m_ZExtOrSelf(m_Specific(R.Current)),
                                           m_Value(Term))),
                      m_Value(Most))) ||
      is_contained(R.Chain, Term) || !L.isLoopInvariant(Most))
    return false;
  unsigned Bits = Cap->getType()->getIntegerBitWidth();
  APInt Highest = SE.getUnsignedRangeMax(SE.getSCEV(Most));
  APInt Largest = SE.getUnsignedRangeMax(SE.getSCEV(Term));
  APInt First = APInt::getLowBitsSet(Bits, Ty->getIntegerBitWidth());
  if (auto *Phi = dyn_cast<PHINode>(R.Current))
    First =
        SE.getUnsignedRangeMax(
              SE.getSCEV(Phi->getIncomingValueForBlock(L.getLoopPredecessor())))
            .zext(Bits);
  R.Amount = SE.getTruncateOrNoop(SE.getSCEV(Most), Ty);
  // No lane is ever above the true sum, so it wraps round only if that does.
  bool Overflows = false;
  APInt Reach = APIntOps::umax(First, Highest).uadd_ov(Largest, Overflows);
  const auto *Add = cast<BinaryOperator>(Sum);
  if (!Highest.isIntN(Ty->getIntegerBitWidth()))
    return false;
  if (!Cap->isSigned())
    return !Overflows || Add->hasNoUnsignedWrap();
  return Highest.isNonNegative() && Largest.isNonNegative() &&
         First.isNonNegative() &&
         (Reach.isNonNegative() || Add->hasNoSignedWrap());
}

} // namespace

bool classifyChecksum(Recurrence &R, const Loop &L, const Analyses &With) {
  // A longer one is no checksum, and would take long to follow.
  constexpr size_t LongestChain = 32;
  return R.Current->getType()->isIntegerTy() && R.Chain.size() > 1 &&
         R.Chain.size() <= LongestChain && runsAlways(R, L, With) &&
         (classifyLinear(R, L, With.Evolution) ||
          classifyCapped(R, L, With.Evolution));
}

void findSumsOfSums(MutableArrayRef<Recurrence> All, const Loop &L,
                    const Analyses &With) {
  auto IsSum = [&](const Recurrence &R, Kind Is) {
    return R.Is == Is && R.Operator == Intrinsic::vector_reduce_add &&
           R.Current->getType()->isIntegerTy() && runsAlways(R, L, With);
  };
  for (Recurrence &Inner : All) {
    if (!IsSum(Inner, Kind::Scan) || readersOf(Inner, L).size() != 1)
      continue;
    for (Recurrence &Outer : All)
      if (IsSum(Outer, Kind::Reduction) &&
          match(Outer.Next,
                m_c_Add(m_Specific(Outer.Current), m_Specific(Inner.Next)))) {
        Inner.Is = Kind::Reduction;
        Outer.Is = Kind::SumOfSums;
        Outer.Candidate = Inner.Next;
      }
  }
}

} // namespace lanewise
