#include "simd/Bounds.h"

using namespace llvm;

namespace lanewise::simd {

static std::optional<Widened> countLanes(Emitter &E, const ICmpInst &I,
                                         ArrayRef<AffineOperand> Operands) {
  if (auto First = derivePrefix(E, I.getPredicate(), Operands))
    return Widened{.Value = toBlock(E, *First), .First = First};
  if (auto First = derivePrefix(E, I.getInversePredicate(), Operands))
    return Widened{
        .Value = E.binary(Instruction::Xor, toBlock(E, *First), E.getTrue()),
        .AllButFirst = First};
  return std::nullopt;
}

std::optional<Widened> widenBound(Emitter &E, const ICmpInst &I,
                                  ArrayRef<AffineOperand> Operands) {
  if (std::optional<Widened> Counted = countLanes(E, I, Operands))
    return Counted;

  // A size_t may wrap round, as `x - 1 + lane` does at the left edge of an
  // image. Only then are the wide lanes compared, if they are many.
  bool Swapped = Operands[0].Value.isScalar();
  const auto &[Indices, Form] = Operands[Swapped];
  unsigned Lanes = Indices.shape().size();
  if (!Form || !I.isUnsigned() || !Indices.Element->isIntegerTy(64) ||
      Lanes <= 2 * E.target().lanesOf(Indices.Element))
    return std::nullopt;
  Affine Unwrapped = *Form;
  Unwrapped.Unsigned = true;
  SmallVector<AffineOperand, 2> Assumed(Operands);
  Assumed[Swapped].Form = &Unwrapped;
  std::optional<Widened> Counted = countLanes(E, I, Assumed);
  if (!Counted)
    return std::nullopt;

  // With no lane active, the base may be poison.
  Value *Fits = E.CreateICmpULE(E.CreateFreeze(Form->Bases.front()),
                                E.getInt64(-uint64_t{Lanes}));
  return Widened{E.branch(
      E.CreateIntrinsic(E.getInt1Ty(), Intrinsic::expect, {Fits, E.getTrue()}),
      [&] { return Counted->Value; },
      [&] {
        return E.map({Operands[0].Value, Operands[1].Value}, E.getInt1Ty(),
                     [&](ArrayRef<Value *> In) {
                       return E.CreateICmp(I.getPredicate(), In[0], In[1]);
                     });
      })};
}

} // namespace lanewise::simd
