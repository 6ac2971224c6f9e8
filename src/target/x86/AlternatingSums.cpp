#include "target/x86/AlternatingSums.h"

#include "support/Vectors.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::x86 {

/// What \p V is with its even lanes negated, if that spares an instruction.
static Value *withoutFlip(IRBuilderBase &B, Value *V) {
  Value *X = nullptr;
  Value *Y = nullptr;
  if (match(V, m_OneUse(m_FMul(m_Value(X), m_Value(Y))))) {
    for (auto [Flipped, Other] : {std::pair(X, Y), {Y, X}})
      if (Value *Plain =
              isa<BinaryOperator>(Flipped) ? nullptr : withoutFlip(B, Flipped))
        return B.CreateFMul(Plain, Other);
    return nullptr;
  }
  auto Lanes = to_vector(seq<int>(widthOf(V)));
  if (ArrayRef<int> Mask;
      match(V, m_Shuffle(m_Value(X), m_Poison(), m_Mask(Mask)))) {
    Lanes.assign(Mask);
    V = X;
  }
  Constant *Signs = nullptr;
  if (!match(V,
             m_BitCast(m_Xor(m_BitCast(m_Value(X)), m_ImmConstant(Signs)))) ||
      X->getType() != V->getType() || elementBits(Signs) != elementBits(V))
    return nullptr;
  for (auto [At, Lane] : enumerate(Lanes))
    if (Constant *Own = Signs->getAggregateElement(Lane);
        !Own || !(At % 2 == 0 ? Own->isMinSignedValue() : Own->isNullValue()))
      return nullptr;
  return B.CreateShuffleVector(X, Lanes);
}

Value *asAlternatingSum(Instruction &I) {
  if (!match(&I, m_Intrinsic<Intrinsic::fmuladd>()) || elementBits(&I) < 32)
    return nullptr;
  IRBuilder<> B(&I);
  Value *Addend = withoutFlip(B, I.getOperand(2));
  if (!Addend)
    return nullptr;
  Value *Less =
      B.CreateFMA(I.getOperand(0), I.getOperand(1), B.CreateFNeg(Addend));
  return B.CreateShuffleVector(
      Less, B.CreateFMA(I.getOperand(0), I.getOperand(1), Addend),
      map_to_vector(seq<int>(widthOf(&I)), [&](int Lane) -> int {
        return Lane + Lane % 2 * widthOf(&I);
      }));
}

} // namespace lanewise::x86
