#include "block/transforms/narrow/Clamps.h"

#include "support/Vectors.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

constexpr unsigned MaxDepth = 6;

struct Outcome {
  ConstantRange Range;
  /// Whether it has the input's low bits, as many as its type has.
  bool IsInput = false;
};

/// Follows code for all values of one input within a range.
class Follower {
public:
  Follower(Value *Input, ConstantRange Range)
      : Input(Input), Range(std::move(Range)) {}

  Outcome of(Value *V, unsigned Depth = 0) const;

private:
  Outcome ofBinary(const BinaryOperator &I, const Outcome &X,
                   const Outcome &Y) const;

  Value *Input;
  ConstantRange Range;
};

Outcome Follower::ofBinary(const BinaryOperator &I, const Outcome &X,
                           const Outcome &Y) const {
  for (auto [Kept, Mask] : {std::pair(&X, &Y), {&Y, &X}})
    if (const APInt *Bits = Mask->Range.getSingleElement())
      if ((I.getOpcode() == Instruction::Or && Bits->isZero()) ||
          (I.getOpcode() == Instruction::And && Bits->isMask() &&
           Kept->Range.getUnsignedMax().ule(*Bits)))
        return *Kept;
  if (const auto *Wraps = dyn_cast<OverflowingBinaryOperator>(&I))
    return {X.Range.overflowingBinaryOp(I.getOpcode(), Y.Range,
                                        Wraps->getNoWrapKind())};
  return {X.Range.binaryOp(I.getOpcode(), Y.Range)};
}

Outcome Follower::of(Value *V, unsigned Depth) const {
  if (V == Input)
    return {.Range = Range, .IsInput = true};
  if (const APInt *Fixed = nullptr; match(V, m_APInt(Fixed)))
    return {*Fixed};
  Outcome Any{ConstantRange::getFull(elementBits(V))};
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == MaxDepth)
    return Any;
  auto In = [&](unsigned Index) { return of(I->getOperand(Index), Depth + 1); };
  auto Decide = [&](CmpInst::Predicate Test, const Outcome &X, const Outcome &Y,
                    const Outcome &Then, const Outcome &Else) {
    return X.Range.icmp(Test, Y.Range)                                 ? Then
           : X.Range.icmp(CmpInst::getInversePredicate(Test), Y.Range) ? Else
                                                                       : Any;
  };
  if (auto *Binary = dyn_cast<BinaryOperator>(I))
    return ofBinary(*Binary, In(0), In(1));
  if (auto *Compare = dyn_cast<ICmpInst>(I);
      Compare && I->getOperand(0)->getType()->isIntOrIntVectorTy())
    return Decide(Compare->getPredicate(), In(0), In(1), {APInt(1, 1)},
                  {APInt(1, 0)});
  if (isa<SelectInst>(I))
    return Decide(CmpInst::ICMP_NE, In(0), {APInt(1, 0)}, In(1), In(2));
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(I)) {
    Outcome X = In(0);
    Outcome Y = In(1);
    return X.Range.icmp(CmpInst::getNonStrictPredicate(Extreme->getPredicate()),
                        Y.Range)
               ? X
               : Decide(Extreme->getPredicate(), X, Y, X, Y);
  }
  if (!isa<TruncInst, ZExtInst, SExtInst>(I))
    return Any;
  Outcome X = In(0);
  unsigned Bits = X.Range.getBitWidth();
  bool IsWhole = isa<ZExtInst>(I) ? Range.getActiveBits() <= Bits
                                  : Range.getMinSignedBits() <= Bits;
  return {.Range =
              X.Range.castOp(cast<CastInst>(I)->getOpcode(), elementBits(I)),
          .IsInput = X.IsInput && (isa<TruncInst>(I) || IsWhole)};
}

/// The value that \p V may pass on unchanged, if it also tests that.
Value *inputOf(Value *V, unsigned Depth = 0) {
  Value *X = nullptr;
  if (match(V, m_ICmp(m_CombineOr(m_Add(m_Value(X), m_Constant()), m_Value(X)),
                      m_Constant())) ||
      match(V, m_AShr(m_CombineOr(m_Neg(m_Value(X)),
                                  m_CombineOr(m_Not(m_Value(X)), m_Value(X))),
                      m_SpecificInt(elementBits(V) - 1))))
    return X->getType()->isIntOrIntVectorTy() ? X : nullptr;
  auto *I = dyn_cast<Instruction>(V);
  if (I && Depth < MaxDepth &&
      (isa<SelectInst, CastInst>(I) || I->isBitwiseLogicOp()))
    for (Value *Operand : I->operand_values())
      if (Value *Found = inputOf(Operand, Depth + 1))
        return Found;
  return nullptr;
}

} // namespace

std::optional<Clamp> clampOf(Instruction &I) {
  Value *Input = isa<SelectInst, TruncInst>(I) || I.isBitwiseLogicOp()
                     ? inputOf(&I)
                     : nullptr;
  if (Value *Narrow = nullptr; Input && match(Input, m_SExt(m_Value(Narrow))) &&
                               elementBits(Narrow) >= elementBits(&I))
    Input = Narrow;
  if (!Input || elementBits(&I) == 1 || elementBits(Input) < elementBits(&I) ||
      Input->getType()->getWithNewBitWidth(elementBits(&I)) != I.getType())
    return std::nullopt;
  unsigned Bits = elementBits(Input);
  APInt Lowest = APInt::getSignedMinValue(Bits);
  APInt Highest = APInt::getSignedMaxValue(Bits);
  auto Over = [&](const APInt &From, const APInt &To) {
    return Follower(Input, ConstantRange::getNonEmpty(From, To + 1)).of(&I);
  };
  // The negation of the very lowest may be poison.
  Outcome Low = Over(Lowest, Lowest + 1);
  Outcome High = Over(Highest - 1, Highest);
  Clamp Found{.Input = Input, .Least = Lowest, .Most = Highest};
  if (const APInt *Least = Low.Range.getSingleElement())
    Found.Least = Least->sext(Bits);
  if (const APInt *Most = High.Range.getSingleElement())
    Found.Most = Found.Least.isNegative() ? Most->sext(Bits) : Most->zext(Bits);
  if (Found.Least.sge(Found.Most - 1) ||
      (Found.Least == Lowest && Found.Most == Highest))
    return std::nullopt;

  // A bound itself may come from either side of a test.
  auto Gives = [&](const APInt &From, const APInt &To, const APInt &Bound) {
    return ConstantRange(Bound.trunc(elementBits(&I)))
        .contains(Over(From, To).Range);
  };
  bool Holds =
      Over(Found.Least + 1, Found.Most - 1).IsInput &&
      Gives(Found.Least, Found.Least, Found.Least) &&
      Gives(Found.Most, Found.Most, Found.Most) &&
      (Found.Least == Lowest || Gives(Lowest, Found.Least - 1, Found.Least)) &&
      (Found.Most == Highest || Gives(Found.Most + 1, Highest, Found.Most));
  return Holds ? std::optional(Found) : std::nullopt;
}

} // namespace lanewise::block
