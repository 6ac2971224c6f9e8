#include "simd/Reduce.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::simd {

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

Constant *Combiner::neutral(Type *Element) const {
  return cast<Constant>(getReductionIdentity(Reduction, Element, Flags));
}

Value *Combiner::combine(IRBuilderBase &B, Value *Left, Value *Right) const {
  Intrinsic::ID MinMax = Intrinsic::not_intrinsic;
  switch (Reduction) {
  case Intrinsic::vector_reduce_fminimum:
    MinMax = Intrinsic::minimum;
    break;
  case Intrinsic::vector_reduce_fmaximum:
    MinMax = Intrinsic::maximum;
    break;
  default:
    unsigned Opcode = getArithmeticReductionInstruction(Reduction);
    if (Instruction::isBinaryOp(Opcode))
      return B.CreateBinOp(static_cast<Instruction::BinaryOps>(Opcode), Left,
                           Right);
    MinMax = getMinMaxReductionIntrinsicOp(Reduction);
  }
  return B.CreateBinaryIntrinsic(MinMax, Left, Right);
}

Block reduce(Emitter &E, const Block &Value, DimSet Dims, Combiner Op) {
  if ((Dims & Value.shape().dims()) == 0)
    return Value;
  const Layout &Lanes = Value.Lanes;
  Block Padded = E.fillPadding(Value, Op.neutral(Value.Element));

  // Whole registers first, since that takes no shuffles.
  Shape Kept = Lanes.grid().without(Dims);
  SmallVector<SmallVector<llvm::Value *>> Groups(Kept.size());
  for (auto [Index, Register] : enumerate(Padded.Registers))
    Groups[Kept.flatIndex(Lanes.grid().coordOf(Index))].push_back(Register);

  bool WholeTile = Lanes.tile().without(Dims).isScalar();
  // SVE's own sum fills out a register with +0, which loses the sign of a -0.
  if (Op.Reduction == Intrinsic::vector_reduce_fadd && Lanes.width() > 1 &&
      !Op.Flags.noSignedZeros() && E.target().hasLaneCountMasks())
    WholeTile = false;
  // For x86, LLVM seeks a floating-point minimum lane by lane, because of NaNs.
  if (E.target().isX86() && is_contained({Intrinsic::vector_reduce_fmin,
                                          Intrinsic::vector_reduce_fmax},
                                         Op.Reduction))
    WholeTile = false;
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

Block shift(Emitter &E, const Block &Value, DimSet Dims, unsigned Distance,
            llvm::Value *Filler) {
  Shape Along = Value.shape().only(Dims);
  return E.rearrange(Value.Lanes, Value.Element, [&](Coord At) {
    unsigned Index = Along.flatIndex(At);
    if (Index < Distance)
      return LaneRef{.Source = Filler};
    Coord Moved = Along.coordOf(Index - Distance);
    for (unsigned Dim : seq(MaxRank))
      if (contains(Dims, Dim))
        At[Dim] = Moved[Dim];
    return laneAt(Value, At);
  });
}

Block scan(Emitter &E, Block Value, DimSet Dims, Combiner Op) {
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

Block fillForward(Emitter &E, Block Value, Block Chosen,
                  llvm::Value *Otherwise) {
  for (unsigned Distance = 1; Distance < Value.shape().size(); Distance *= 2) {
    Value = E.select(
        Chosen, Value,
        shift(E, Value, AllDims, Distance, PoisonValue::get(Value.Element)));
    Chosen = E.binary(Instruction::Or, Chosen,
                      shift(E, Chosen, AllDims, Distance, E.getFalse()));
  }
  return E.select(Chosen, Value, Otherwise);
}

} // namespace lanewise::simd
