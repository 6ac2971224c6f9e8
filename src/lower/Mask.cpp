#include "lower/Mask.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

Value *both(Emitter &E, Value *Left, Value *Right) {
  return Left ? E.CreateLogicalAnd(Left, Right) : Right;
}

/// \p First in one register.
Value *prefixRegister(Emitter &E, const Prefix &First, const Layout &Lanes,
                      unsigned Register) {
  unsigned Width = Lanes.width();
  unsigned Start = Lanes.origin(Register)[First.Dim];
  const Target &Machine = E.target();
  if (Machine.hasPrefixMasks() && Lanes.tile()[First.Dim] == Width &&
      Width <= Machine.lanesOf(E.getInt8Ty()))
    return Machine.prefixMask(E, Width, Start, First.Count);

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

Grid toGrid(Emitter &E, const Prefix &First) {
  Grid Result(E.layoutOf(First.shape(), E.getInt1Ty()), E.getInt1Ty());
  for (unsigned Register : seq(Result.Lanes.registers()))
    Result.Registers.push_back(
        prefixRegister(E, First, Result.Lanes, Register));
  // A test of rows tends to be spread along them.
  if (First.Dim != 0 && First.Extent <= MaxScalarCopies)
    for (unsigned Row : seq(First.Extent))
      Result.Scalars.push_back(E.CreateICmpULT(E.getInt64(Row), First.Count));
  return Result;
}

RegisterMask lanesBefore(Emitter &E, unsigned Start, unsigned Width,
                         Value *End) {
  Prefix First{.Dim = 0,
               .Extent = Width,
               .Count = E.CreateBinaryIntrinsic(Intrinsic::usub_sat, End,
                                                E.getInt64(Start))};
  return Mask{.Prefixes = {First}}
      .split(E, Layout(Shape(Width), Width))
      .front();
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

Grid Mask::toGrid(Emitter &E) const {
  Grid Result = Bits.value_or(E.getTrue());
  for (const Prefix &First : Prefixes)
    Result = E.map({Result, lower::toGrid(E, First)}, E.getInt1Ty(),
                   [&](ArrayRef<Value *> In) { return both(E, In[0], In[1]); });
  return Result;
}

SmallVector<RegisterMask> Mask::split(Emitter &E, const Layout &Lanes) const {
  // Booleans that are the same throughout a register make a branch.
  std::optional<Grid> Guards;
  std::optional<Grid> Spread;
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
      if (End == Start + 1) {
        M.Guard =
            both(E, M.Guard, E.CreateICmpUGE(First.Count, E.getInt64(End)));
        continue;
      }
      M.Active = both(E, M.Active, prefixRegister(E, First, Lanes, Register));
      if (!Spread && has_single_bit(Lanes.tile().dims()))
        M.Length = E.CreateBinaryIntrinsic(
            Intrinsic::umin, E.getInt64(std::min(End, First.Extent) - Start),
            E.CreateBinaryIntrinsic(Intrinsic::usub_sat, First.Count,
                                    E.getInt64(Start)));
    }
    // A prefix that is made by comparing ends at the extent.
    bool EndsInTime = !Spread && has_single_bit(Lanes.tile().dims()) &&
                      !E.target().hasPrefixMasks();
    if (M.Active && Lanes.isPadded(Register) && !EndsInTime)
      M.Active = both(E, realLanes(E.getContext(), Lanes, Register), M.Active);
  }
  return Result;
}

SmallVector<Value *, 4> Mask::forEachRegister(
    Emitter &E, const Layout &Lanes, unsigned Each,
    function_ref<void(unsigned, const RegisterMask &, MutableArrayRef<Value *>)>
        Emit) const {
  SmallVector<RegisterMask> Masks = split(E, Lanes);
  SmallVector<Value *, 4> Results(Masks.size() * Each);
  auto ResultsOf = [&](size_t First, size_t End) {
    return MutableArrayRef(Results).slice(First * Each, (End - First) * Each);
  };
  for (size_t First = 0, End = 0; First < Masks.size(); First = End) {
    while (End < Masks.size() && Masks[End].Guard == Masks[First].Guard)
      ++End;
    E.when(Masks[First].Guard, ResultsOf(First, End), [&] {
      for (unsigned Register : seq(First, End))
        Emit(Register, Masks[Register], ResultsOf(Register, Register + 1));
    });
  }
  return Results;
}

} // namespace lanewise::lower
