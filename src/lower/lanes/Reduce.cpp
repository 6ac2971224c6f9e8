#include "lower/lanes/Reduce.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

Value *combineAll(Emitter &E, Combiner Op, ArrayRef<Value *> Terms) {
  if (Terms.size() == 1)
    return Terms.front();
  size_t Half = Terms.size() / 2;
  Value *Left = combineAll(E, Op, Terms.take_front(Half));
  return Op.combine(E, Left, combineAll(E, Op, Terms.drop_front(Half)));
}

/// Leaves the combination along \p Dims in the lanes at 0 along them.
Value *reduceInTile(Emitter &E, Combiner Op, Value *Register, const Shape &Tile,
                    DimSet Dims) {
  for (unsigned Distance = Tile.size() / 2; Distance != 0; Distance /= 2) {
    if (Tile.only(Dims).flatIndex(Tile.coordOf(Distance)) == 0)
      continue;
    SmallVector<int, 16> Partner;
    for (unsigned Lane : seq(Tile.size()))
      Partner.push_back(static_cast<int>(Lane ^ Distance));
    Register =
        Op.combine(E, Register, E.CreateShuffleVector(Register, Partner));
  }
  return Register;
}

Value *reduceToScalar(Emitter &E, Combiner Op, Value *Register) {
  if (Op.Reduction != Intrinsic::vector_reduce_fadd &&
      Op.Reduction != Intrinsic::vector_reduce_fmul)
    return E.CreateUnaryIntrinsic(Op.Reduction, Register);
  FastMathFlags AnyOrder;
  AnyOrder.setAllowReassoc();
  Type *Ty = Register->getType();
  return E.CreateIntrinsic(
      Op.Reduction, Ty, {Op.neutral(Ty->getScalarType()), Register}, AnyOrder);
}

} // namespace

Grid reduce(Emitter &E, const Grid &Value, DimSet Dims, Combiner Op) {
  if ((Dims & Value.shape().dims()) == 0)
    return Value;
  const Layout &Lanes = Value.Lanes;
  Grid Padded = E.fillPadding(Value, Op.neutral(Value.Element));

  // Whole registers first, since that takes no shuffles.
  Shape Kept = Lanes.grid().without(Dims);
  SmallVector<SmallVector<llvm::Value *>> Groups(Kept.size());
  for (auto [Index, Register] : enumerate(Padded.Registers))
    Groups[Kept.flatIndex(Lanes.grid().coordOf(Index))].push_back(Register);

  bool WholeTile =
      Lanes.tile().without(Dims).isScalar() &&
      (Lanes.width() == 1 || E.target().reduces(Op.Reduction, Op.Flags));
  SmallVector<llvm::Value *> Partial;
  for (ArrayRef<llvm::Value *> Group : Groups) {
    llvm::Value *Register = combineAll(E, Op, Group);
    Partial.push_back(WholeTile && Lanes.width() > 1
                          ? reduceToScalar(E, Op, Register)
                          : reduceInTile(E, Op, Register, Lanes.tile(), Dims));
  }

  Layout Result = E.layoutOf(Value.shape().without(Dims), Value.Element);
  return E.rearrange(Result, Value.Element, [&](const Coord &At) {
    auto [Register, Lane] = Lanes.locate(At);
    return LaneRef{.Source =
                       Partial[Kept.flatIndex(Lanes.grid().coordOf(Register))],
                   .Lane = WholeTile ? LaneRef::Whole : static_cast<int>(Lane)};
  });
}

Value *addInOrder(Emitter &E, Value *Sum, const Grid &Terms) {
  for (Value *Register :
       E.fillPadding(E.reshape(Terms, Shape(Terms.shape().size())),
                     ConstantFP::getNegativeZero(Terms.Element))
           .Registers)
    Sum = E.CreateFAddReduce(Sum, Register);
  return Sum;
}

Value *hasLane(Emitter &E, const Grid &Condition) {
  return E.target().hasLane(E, E.CreateOr(Condition.Registers));
}

Value *firstLane(Emitter &E, const Grid &Condition) {
  auto [Bits, PerLane] = E.target().maskBits(E, join(E, Condition.Registers));
  Value *First = E.CreateZExtOrTrunc(
      E.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, E.getTrue()),
      E.getInt64Ty());
  return E.CreateLShr(First, Log2_32(PerLane));
}

/// Moves the lanes \p Distance further in flat order over \p Dims, and puts
/// \p Filler in those that are left behind.
static Grid shift(Emitter &E, const Grid &Value, DimSet Dims, unsigned Distance,
                  llvm::Value *Filler) {
  Shape Along = Value.shape().only(Dims);
  return E.rearrange(Value.Lanes, Value.Element, [&](Coord At) {
    unsigned Index = Along.flatIndex(At);
    if (Index < Distance)
      return LaneRef{.Source = Filler};
    Coord Moved = Along.coordOf(Index - Distance);
    for (unsigned Dim : seq(MaxRank))
      if (block::contains(Dims, Dim))
        At[Dim] = Moved[Dim];
    return laneAt(Value, At);
  });
}

Grid scan(Emitter &E, Grid Value, DimSet Dims, Combiner Op) {
  Constant *Neutral = Op.neutral(Value.Element);
  // After each step, a lane covers twice as many of the lanes before it.
  for (unsigned Distance = 1; Distance < Value.shape().only(Dims).size();
       Distance *= 2)
    Value = E.map({shift(E, Value, Dims, Distance, Neutral), Value},
                  Value.Element, [&](ArrayRef<llvm::Value *> In) {
                    return Op.combine(E, In[0], In[1]);
                  });
  return Value;
}

Value *countLanes(Emitter &E, const Grid &Chosen, Type *Ty) {
  Value *Total = Constant::getNullValue(Ty);
  for (Value *Part : E.fillPadding(Chosen, E.getFalse()).Registers) {
    Value *Bits = E.CreateBitCast(Part, E.getIntNTy(Chosen.Lanes.width()));
    Total = E.CreateAdd(
        Total, E.CreateZExtOrTrunc(
                   E.CreateUnaryIntrinsic(Intrinsic::ctpop, Bits), Ty));
  }
  return Total;
}

} // namespace lanewise::lower
