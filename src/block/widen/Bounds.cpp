#include "block/widen/Bounds.h"

using namespace llvm;

namespace lanewise::block {

static std::optional<Widened> countLanes(Builder &B, const ICmpInst &I,
                                         ArrayRef<AffineOperand> Operands) {
  if (auto First = derivePrefix(B, I.getPredicate(), Operands))
    return Widened{.Value = toBlock(B, *First), .First = First};
  if (auto First = derivePrefix(B, I.getInversePredicate(), Operands))
    return Widened{
        .Value = B.binary(Instruction::Xor, toBlock(B, *First), B.getTrue()),
        .AllButFirst = First};
  return std::nullopt;
}

std::optional<Widened> widenBound(Builder &B, const ICmpInst &I,
                                  ArrayRef<AffineOperand> Operands) {
  if (std::optional<Widened> Counted = countLanes(B, I, Operands))
    return Counted;

  // A size_t may wrap round, as `x - 1 + lane` does at the left edge of an
  // image. Only then are the wide lanes compared, if they are many.
  bool Swapped = Operands[0].Value.isScalar();
  const auto &[Indices, Form] = Operands[Swapped];
  unsigned Lanes = Indices.shape().size();
  if (!Form || !I.isUnsigned() ||
      Indices.Element != B.getIntPtrTy(B.dataLayout()) ||
      Lanes <= 2 * B.target().lanesOf(Indices.Element))
    return std::nullopt;
  Affine Unwrapped = *Form;
  Unwrapped.Unsigned = true;
  SmallVector<AffineOperand, 2> Assumed(Operands);
  Assumed[Swapped].Form = &Unwrapped;
  std::optional<Widened> Counted = countLanes(B, I, Assumed);
  if (!Counted)
    return std::nullopt;

  // With no lane active, the base may be poison.
  Value *Fits = B.CreateICmpULE(
      B.CreateFreeze(Form->Bases.front()),
      B.getInt64(maxUIntN(Indices.Element->getIntegerBitWidth()) -
                 (Lanes - 1)));
  return Widened{B.branch(
      B.CreateIntrinsic(B.getInt1Ty(), Intrinsic::expect, {Fits, B.getTrue()}),
      [&] { return Counted->Value; },
      [&] {
        return B.map({Operands[0].Value, Operands[1].Value}, B.getInt1Ty(),
                     [&](ArrayRef<Value *> In) {
                       return B.CreateICmp(I.getPredicate(), In[0], In[1]);
                     });
      })};
}

} // namespace lanewise::block
