#include "block/build/Mask.h"

#include "block/build/CrossLane.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanewise::block {

Block toBlock(Builder &B, const Prefix &First) {
  Shape Whole = First.shape();
  return {Whole, Op{.Is = Opcode::Prefix, .Whole = Whole}.create(
                     B, typeOf(Whole, B.getInt1Ty()), First.Count)};
}

Shape Mask::shape() const {
  Shape Whole = Bits ? Bits->shape() : Shape();
  for (const Prefix &First : Prefixes)
    Whole = Whole | First.shape();
  return Whole;
}

Mask Mask::nonEmpty() const {
  Mask Result = *this;
  Result.NonEmpty = true;
  return Result;
}

Mask Mask::where(Builder &B, const Block &Condition) const {
  // The prefixes are applied apart, so what is poison only outside them still
  // has to be given a value.
  Block Safe = Prefixes.empty() ? Condition : B.freeze(Condition);
  Mask Result = *this;
  Result.NonEmpty = false;
  Result.Bits = Bits ? B.logicalAnd(*Bits, Safe) : Safe;
  return Result;
}

Mask Mask::where(Builder &B, const Prefix &Condition) const {
  Mask Result = *this;
  Result.NonEmpty = false;
  // With no lane active, the count may come from a load that never ran.
  Value *Count =
      isNonEmpty() ? Condition.Count : B.CreateFreeze(Condition.Count);
  auto *Same = find_if(Result.Prefixes, [&](const Prefix &First) {
    return First.Dim == Condition.Dim;
  });
  if (Same == Result.Prefixes.end())
    Result.Prefixes.push_back(
        {.Dim = Condition.Dim, .Extent = Condition.Extent, .Count = Count});
  else
    Same->Count = B.CreateBinaryIntrinsic(Intrinsic::umin, Same->Count, Count);
  return Result;
}

Mask Mask::fit(Builder &B, const Shape &Whole) const {
  Shape Own = shape();
  DimSet Lost = 0;
  for (unsigned Dim : seq(MaxRank))
    if (Own[Dim] != 1 && Own[Dim] != Whole[Dim])
      Lost |= 1U << Dim;
  if (Lost == 0)
    return *this;
  if (NonEmpty && Lost == Own.dims())
    return {};

  Mask Result;
  Result.NonEmpty = NonEmpty;
  Block Rest = Bits.value_or(B.getTrue());
  for (const Prefix &First : Prefixes) {
    if (!contains(Lost, First.Dim))
      Result.Prefixes.push_back(First);
    else if (Rest.shape()[First.Dim] != 1)
      Rest = B.logicalAnd(Rest, block::toBlock(B, First));
    else if (!NonEmpty)
      Rest = B.logicalAnd(Rest, B.CreateIsNotNull(First.Count));
  }
  Rest = reduce(B, Rest, Lost, {.Reduction = Intrinsic::vector_reduce_or});
  if (Rest.value() != B.getTrue())
    Result.Bits = Rest;
  return Result;
}

Value *Mask::countAlong(unsigned Dim) const {
  for (const Prefix &First : Prefixes)
    if (First.Dim == Dim)
      return First.Count;
  return nullptr;
}

std::optional<Mask> Mask::across(unsigned Dim) const {
  if (Bits && Bits->shape()[Dim] != 1)
    return std::nullopt;
  Mask Result = *this;
  erase_if(Result.Prefixes,
           [&](const Prefix &First) { return First.Dim == Dim; });
  return Result;
}

Value *Mask::any(Builder &B) const {
  if (isNonEmpty())
    return nullptr;
  return fit(B, Shape()).toBlock(B).scalar();
}

Block Mask::toBlock(Builder &B) const {
  Block Result = Bits.value_or(B.getTrue());
  for (const Prefix &First : Prefixes)
    Result = B.logicalAnd(Result, block::toBlock(B, First));
  return Result;
}

Block Mask::blend(Builder &B, const Block &Value, Constant *Filler) const {
  Mask Fitted = fit(B, Value.shape());
  return Fitted.isAll() ? Value : B.select(Fitted.toBlock(B), Value, Filler);
}

void Mask::confine(Builder &B, Access &Where) const {
  Mask Fitted = fit(B, Where.Whole);
  Where.Prefixes = Fitted.Prefixes;
  if (Fitted.Bits) {
    Where.Bits = Fitted.Bits->value();
    Where.BitsAlong = Fitted.Bits->shape().dims();
  }
}

} // namespace lanewise::block
