#include "simd/Mask.h"

#include "simd/Reduce.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

Shape shapeOf(const Prefix &First) {
  Shape Whole;
  Whole[First.Dim] = First.Extent;
  return Whole;
}

Value *both(Emitter &E, Value *Left, Value *Right) {
  return Left ? E.CreateLogicalAnd(Left, Right) : Right;
}

/// The back end makes one `whilelo` of this, and of no other fixed-length form.
Value *laneCountMask(Emitter &E, unsigned Width, unsigned Start, Value *Count) {
  unsigned PerGranule =
      std::max(2U, Width * SVEGranuleBits / E.target().registerBits());
  Value *Scalable = E.CreateIntrinsic(
      Intrinsic::get_active_lane_mask,
      {ScalableVectorType::get(E.getInt1Ty(), PerGranule), E.getInt64Ty()},
      {E.getInt64(Start), Count});
  Type *Element = E.getIntNTy(SVEGranuleBits / PerGranule);
  return E.CreateIsNotNull(E.CreateExtractVector(
      FixedVectorType::get(Element, Width),
      E.CreateSExt(Scalable, ScalableVectorType::get(Element, PerGranule)),
      uint64_t{0}));
}

/// \p First in one register.
Value *prefixRegister(Emitter &E, const Prefix &First, const Layout &Lanes,
                      unsigned Register) {
  unsigned Width = Lanes.width();
  unsigned Start = Lanes.origin(Register)[First.Dim];
  const Target &Machine = E.target();
  if (Machine.hasLaneCountMasks() && Lanes.tile()[First.Dim] == Width &&
      Width <= Machine.lanesOf(E.getInt8Ty()))
    return laneCountMask(E, Width, Start, First.Count);

  // Compare in lanes that are as wide as the data's, if the count fits.
  unsigned Bits = std::clamp(Machine.registerBits() / Width, 8U, 32U);
  while (!isIntN(Bits, First.Extent + Width))
    Bits *= 2;
  IntegerType *Narrow = E.getIntNTy(Bits);
  SmallVector<Constant *, 16> Indices;
  for (unsigned Lane : seq(Width))
    Indices.push_back(ConstantInt::get(
        Narrow, Start + Lanes.tile().coordOf(Lane)[First.Dim]));
  Value *Count =
      E.CreateTrunc(E.CreateBinaryIntrinsic(Intrinsic::umin, First.Count,
                                            E.getInt64(First.Extent)),
                    Narrow);
  return E.CreateICmpSLT(ConstantVector::get(Indices),
                         E.CreateVectorSplat(Width, Count));
}

} // namespace

Block toBlock(Emitter &E, const Prefix &First) {
  Block Result(E.layoutOf(shapeOf(First), E.getInt1Ty()), E.getInt1Ty());
  for (unsigned Register : seq(Result.Lanes.registers()))
    Result.Registers.push_back(
        prefixRegister(E, First, Result.Lanes, Register));
  // A test of rows tends to be spread along them.
  if (First.Dim != 0 && First.Extent <= MaxScalarCopies)
    for (unsigned Row : seq(First.Extent))
      Result.Scalars.push_back(E.CreateICmpULT(E.getInt64(Row), First.Count));
  return Result;
}

Shape Mask::shape() const {
  Shape Whole = Bits ? Bits->shape() : Shape();
  for (const Prefix &First : Prefixes)
    Whole = Whole | shapeOf(First);
  return Whole;
}

Mask Mask::nonEmpty() const {
  Mask Result = *this;
  Result.NonEmpty = true;
  return Result;
}

Mask Mask::where(Emitter &E, const Block &Condition) const {
  // The prefixes are applied apart, so what is poison only outside them still
  // has to be given a value.
  Block Safe = Prefixes.empty() ? Condition : E.freeze(Condition);
  Mask Result = *this;
  Result.NonEmpty = false;
  Result.Bits = Bits ? E.logicalAnd(*Bits, Safe) : Safe;
  return Result;
}

Mask Mask::where(Emitter &E, const Prefix &Condition) const {
  Mask Result = *this;
  Result.NonEmpty = false;
  // With no lane active, the count may come from a load that never ran.
  Value *Count =
      isNonEmpty() ? Condition.Count : E.CreateFreeze(Condition.Count);
  auto *Same = find_if(Result.Prefixes, [&](const Prefix &First) {
    return First.Dim == Condition.Dim;
  });
  if (Same == Result.Prefixes.end())
    Result.Prefixes.push_back(
        {.Dim = Condition.Dim, .Extent = Condition.Extent, .Count = Count});
  else
    Same->Count = E.CreateBinaryIntrinsic(Intrinsic::umin, Same->Count, Count);
  return Result;
}

Mask Mask::fit(Emitter &E, const Shape &Whole) const {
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
  Block Rest = Bits.value_or(E.getTrue());
  for (const Prefix &First : Prefixes) {
    if (!contains(Lost, First.Dim))
      Result.Prefixes.push_back(First);
    else if (Rest.shape()[First.Dim] != 1)
      Rest = E.logicalAnd(Rest, simd::toBlock(E, First));
    else if (!NonEmpty)
      Rest = E.logicalAnd(Rest, E.CreateIsNotNull(First.Count));
  }
  Rest = reduce(E, Rest, Lost, {.Reduction = Intrinsic::vector_reduce_or});
  if (Rest.Registers.front() != E.getTrue())
    Result.Bits = Rest;
  return Result;
}

Mask Mask::transpose(Emitter &E, unsigned First, unsigned Second) const {
  Mask Result = *this;
  for (Prefix &Along : Result.Prefixes)
    if (Along.Dim == First || Along.Dim == Second)
      Along.Dim = First + Second - Along.Dim;
  if (Bits)
    Result.Bits = E.transpose(*Bits, First, Second);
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

Value *Mask::any(Emitter &E) const {
  if (isNonEmpty())
    return nullptr;
  return fit(E, Shape()).toBlock(E).scalar();
}

Block Mask::toBlock(Emitter &E) const {
  Block Result = Bits.value_or(E.getTrue());
  for (const Prefix &First : Prefixes)
    Result = E.logicalAnd(Result, simd::toBlock(E, First));
  return Result;
}

Block Mask::blend(Emitter &E, const Block &Value, Constant *Filler) const {
  Mask Fitted = fit(E, Value.shape());
  return Fitted.isAll() ? Value : E.select(Fitted.toBlock(E), Value, Filler);
}

SmallVector<RegisterMask> Mask::split(Emitter &E, const Layout &Lanes) const {
  // Booleans that are the same throughout a register make a branch.
  std::optional<Block> Guards;
  std::optional<Block> Spread;
  if (Bits && (Bits->shape().dims() & Lanes.tile().dims()) == 0)
    Guards = E.spread(*Bits, Layout(Bits->shape(), 1));
  else if (Bits)
    Spread = E.spread(*Bits, Lanes);

  SmallVector<RegisterMask> Result(Lanes.registers());
  for (auto [Register, M] : enumerate(Result)) {
    Coord Origin = Lanes.origin(Register);
    if (Guards)
      M.Guard = laneAt(*Guards, Origin).Source;
    if (Spread)
      M.Active = Spread->Registers[Register];
    for (const Prefix &First : Prefixes) {
      unsigned Start = Origin[First.Dim];
      unsigned End = Start + Lanes.tile()[First.Dim];
      if (End == Start + 1)
        M.Guard =
            both(E, M.Guard, E.CreateICmpUGE(First.Count, E.getInt64(End)));
      else
        M.Active = both(E, M.Active, prefixRegister(E, First, Lanes, Register));
    }
    // A prefix that is made by comparing ends at the extent.
    bool EndsInTime = !Spread && has_single_bit(Lanes.tile().dims()) &&
                      !E.target().hasLaneCountMasks();
    if (M.Active && Lanes.isPadded(Register) && !EndsInTime)
      M.Active = both(E, realLanes(E.getContext(), Lanes, Register), M.Active);
  }
  return Result;
}

} // namespace lanewise::simd
