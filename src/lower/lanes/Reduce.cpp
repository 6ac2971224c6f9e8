#include "lower/lanes/Reduce.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"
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

/// Reduces several registers at once. Each step merges two of them into one,
/// whose lanes have half as much left to combine.
class Network {
public:
  Network(Emitter &E, Combiner Op, ArrayRef<Value *> Given, const Shape &Tile,
          DimSet Dims);

  /// The place of a result, by the register and the lane that it started from.
  LaneRef at(unsigned Register, unsigned Lane) const {
    return Results[Register * Width + Lane];
  }

private:
  struct Register {
    Value *Lanes;
    /// For each lane, the first of those that it has taken in.
    SmallVector<unsigned, 16> Origins;
  };

  Register merge(const Register &Low, const Register &High,
                 unsigned Distance) const;

  Emitter &E;
  Combiner Op;
  unsigned Width;
  SmallVector<LaneRef> Results;
};

/// It combines the lanes whose origins are \p Distance apart. The shuffles stay
/// within 128 bits if they can.
Network::Register Network::merge(const Register &Low, const Register &High,
                                 unsigned Distance) const {
  unsigned Part = std::min(Width, 128 / elementBits(Low.Lanes));
  auto Both = to_vector(concat<const unsigned>(Low.Origins, High.Origins));
  auto PartnerOf = [&](unsigned Lane) -> int {
    unsigned First = Lane / Width * Width;
    return find(ArrayRef(Both).slice(First, Width), Both[Lane] | Distance) -
           Both.begin();
  };
  if (std::cmp_greater_equal(PartnerOf(0), Part))
    Part = Width;
  Register Result;
  SmallVector<int, 16> Firsts, Seconds;
  for (unsigned Start = 0; Start < Width; Start += Part)
    for (unsigned From : {Start, Start + Width})
      for (unsigned Lane : seq(From, From + Part))
        if ((Both[Lane] & Distance) == 0) {
          Firsts.push_back(static_cast<int>(Lane));
          Seconds.push_back(PartnerOf(Lane));
          Result.Origins.push_back(Both[Lane]);
        }
  Value *First = E.CreateShuffleVector(Low.Lanes, High.Lanes, Firsts);
  Result.Lanes = Op.combine(
      E, First, E.CreateShuffleVector(Low.Lanes, High.Lanes, Seconds));
  return Result;
}

Network::Network(Emitter &E, Combiner Op, ArrayRef<Value *> Given,
                 const Shape &Tile, DimSet Dims)
    : E(E), Op(Op), Width(Tile.size()), Results(Given.size() * Width) {
  SmallVector<Register> Level;
  for (auto [Number, Lanes] : enumerate(Given))
    Level.push_back({.Lanes = Lanes,
                     .Origins = to_vector<16>(
                         seq<unsigned>(Number * Width, (Number + 1) * Width))});
  for (unsigned Distance = 1; Distance < Width; Distance *= 2) {
    if (Tile.only(Dims).flatIndex(Tile.coordOf(Distance)) == 0)
      continue;
    SmallVector<Register> Next;
    for (size_t Index = 0; Index < Level.size(); Index += 2)
      Next.push_back(merge(Level[Index],
                           Level[std::min(Index + 1, Level.size() - 1)],
                           Distance));
    Level = std::move(Next);
  }
  for (const Register &Own : Level)
    for (auto [Lane, Origin] : enumerate(Own.Origins))
      if (!Results[Origin].Source)
        Results[Origin] = {.Source = Own.Lanes, .Lane = static_cast<int>(Lane)};
}

/// Whether the target's quickest minimum or maximum of reals lets a NaN in
/// one operand through, and so ignores it only in the other.
bool needsCareForNaN(const Emitter &E, Combiner Op) {
  return is_contained(
             {Intrinsic::vector_reduce_fmin, Intrinsic::vector_reduce_fmax},
             Op.Reduction) &&
         !E.target().reduces(Op.Reduction, Op.Flags) && !Op.Flags.noNaNs() &&
         !E.function().hasFnAttribute(Attribute::StrictFP);
}

/// Drops the NaNs by starting from an infinity. If that is what comes out, the
/// careful way tells whether it was among the lanes.
Grid extremeOf(Emitter &E, const Grid &Value, Combiner Op) {
  bool IsMaximum = Op.Reduction == Intrinsic::vector_reduce_fmax;
  Constant *Worst =
      ConstantFP::getInfinity(Value.Element, /*Negative=*/IsMaximum);
  auto Better = [&](llvm::Value *Next, llvm::Value *Best) {
    return E.CreateSelect(IsMaximum ? E.CreateFCmpOGT(Next, Best)
                                    : E.CreateFCmpOLT(Next, Best),
                          Next, Best);
  };
  unsigned Width = Value.Lanes.width();
  llvm::Value *Best = E.CreateVectorSplat(Width, Worst);
  SmallVector<llvm::Value *, 4> Registers =
      E.fillPadding(Value, Op.neutral(Value.Element)).Registers;
  for (llvm::Value *Register : Registers)
    Best = Better(Register, Best);
  for (unsigned Half = Width / 2; Half != 0; Half /= 2) {
    llvm::Value *Upper = sliceOf(E, Best, Half, Half);
    Best = Better(Upper, sliceOf(E, Best, 0, Half));
  }
  Best = E.CreateExtractElement(Best, uint64_t{0});
  auto Carefully = [&] {
    llvm::Value *All = reduceInTile(E, Op, combineAll(E, Op, Registers),
                                    Shape(Width), block::AllDims);
    return Grid(E.CreateExtractElement(All, uint64_t{0}));
  };
  return E.branch(
      E.CreateFreeze(E.CreateFCmpOEQ(Best, Worst)), Carefully,
      [&] { return Grid(Best); },
      MDBuilder(E.getContext()).createUnlikelyBranchWeights());
}

} // namespace

Grid reduce(Emitter &E, const Grid &Value, DimSet Dims, Combiner Op) {
  if ((Dims & Value.shape().dims()) == 0)
    return Value;
  const Layout &Lanes = Value.Lanes;
  if (Value.shape().without(Dims).isScalar() && Lanes.width() > 1 &&
      needsCareForNaN(E, Op))
    return extremeOf(E, Value, Op);
  Grid Padded = E.fillPadding(Value, Op.neutral(Value.Element));

  // Whole registers first, since that takes no shuffles.
  Shape Kept = Lanes.grid().without(Dims);
  SmallVector<SmallVector<llvm::Value *>> Groups(Kept.size());
  for (auto [Index, Register] : enumerate(Padded.Registers))
    Groups[Kept.flatIndex(Lanes.grid().coordOf(Index))].push_back(Register);

  bool WholeTile =
      Lanes.tile().without(Dims).isScalar() &&
      (Lanes.width() == 1 || E.target().reduces(Op.Reduction, Op.Flags));
  auto Partial = map_to_vector(Groups, [&](ArrayRef<llvm::Value *> Group) {
    return combineAll(E, Op, Group);
  });
  std::optional<Network> Together;
  if (Partial.size() > 1 && Lanes.width() > 1 &&
      Value.Element->getScalarSizeInBits() >= 8)
    Together.emplace(E, Op, Partial, Lanes.tile(), Dims);
  else
    for (llvm::Value *&Register : Partial)
      Register = WholeTile && Lanes.width() > 1
                     ? reduceToScalar(E, Op, Register)
                     : reduceInTile(E, Op, Register, Lanes.tile(), Dims);

  Layout Result = E.layoutOf(Value.shape().without(Dims), Value.Element);
  return E.rearrange(Result, Value.Element, [&](const Coord &At) {
    auto [Register, Lane] = Lanes.locate(At);
    unsigned Group = Kept.flatIndex(Lanes.grid().coordOf(Register));
    return Together ? Together->at(Group, Lane)
                    : LaneRef{.Source = Partial[Group],
                              .Lane = WholeTile ? LaneRef::Whole
                                                : static_cast<int>(Lane)};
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

Value *bitsOf(Emitter &E, const Grid &Chosen) {
  Shape Flat(Chosen.shape().size());
  Grid All = E.fillPadding(
      E.reshape(Chosen, Layout(Flat, bit_ceil(Flat.size()))), E.getFalse());
  return E.target().maskToBits(E, All.Registers.front());
}

} // namespace lanewise::lower
