#include "ripple/shapes/WidenConstructs.h"

#include "block/build/Memory.h"
#include "block/shapes/Survey.h"
#include "block/widen/Widen.h"
#include "ripple/Constructs.h"
#include "ripple/calls/CallEmitter.h"
#include "ripple/prepare/Blocks.h"
#include "ripple/shapes/DeepSums.h"
#include "support/Remarks.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

using namespace block;

namespace {

constexpr Combiner Lowest{.Reduction = Intrinsic::vector_reduce_umin};

class ConstructWidener final : public Widener {
public:
  ConstructWidener(pssa::Function &Body, Inferred &Facts, const Target &Machine,
                   bool RegroupsSums)
      : Widener(Body, Facts.Lanes, Machine, {Body.source(), RippleRemarks}),
        Facts(Facts), RegroupsSums(RegroupsSums) {
    B.PromotesLocals = true;
    Matrix = Machine.matrixUnitFor(*this);
    remarkOnShapes(Remarks, Body, Facts, Machine);
    if (Matrix && Matrix->isAvailable())
      offerDeepSums(Body, Facts.Lanes, *Matrix);
  }

private:
  bool widenSpecial(Instruction &I, const Mask &Active) override;
  bool branchesFreely() const override { return true; }
  /// The result, for the constructs that have one.
  std::optional<Widened> widenConstruct(CallInst &Call, Construct Kind,
                                        const Mask &Active);

  const Block &arg(const CallInst &Call, unsigned Index) {
    return Values[Call.getArgOperand(Index)].Value;
  }
  Block rearrange(const CallInst &Call,
                  function_ref<LaneRef(const Coord &)> Pick) {
    return B.rearrange(Lanes[&Call], Call.getType(), Pick);
  }

  Widened laneIndex(const CallInst &Call);
  Block combine(const CallInst &Call, Construct Kind, const Mask &Active);
  Block slice(const CallInst &Call);
  Block shuffle(const CallInst &Call);
  Block pack(const CallInst &Call, Construct Kind, const Mask &Active);
  Block stack(const CallInst &Call);
  void toVector(const CallInst &Call, const Mask &Active);
  void assumeAligned(const CallInst &Call, const Mask &Active);
  Value *collides(const CallInst &Call);
  Access exitRecord(const Value *Record);
  void leave(const CallInst &Call, const Mask &Active);

  const Inferred &Facts;
  bool RegroupsSums;
  /// For each `exits`, the lowest lane that has left.
  DenseMap<const Value *, AllocaInst *> ExitRecords;
};

/// The arguments from \p First on, which are constants.
Coord coordAt(const CallInst &Call, unsigned First) {
  Coord At{};
  for (unsigned Dim : seq(MaxRank))
    At[Dim] = constantAt(Call, First + Dim).value_or(0);
  return At;
}

Widened ConstructWidener::laneIndex(const CallInst &Call) {
  Shape Whole = Lanes[&Call];
  if (Whole.isScalar())
    return {Constant::getNullValue(Call.getType())};
  Affine Form = Affine::laneIndex(B.getContext(), Whole.rank() - 1);
  return {.Value = toBlock(B, Form, Whole, Call.getType()), .Form = Form};
}

Block ConstructWidener::combine(const CallInst &Call, Construct Kind,
                                const Mask &Active) {
  const Block &Terms = arg(Call, 1);
  DimSet Dims = dimsAt(Call, 0) & Terms.shape().dims();
  if (Dims == 0)
    return Terms;
  Combiner Op{.Reduction = operatorOf(Call)};
  if (isa<FPMathOperator>(Call))
    Op.Flags = Call.getFastMathFlags();
  Block Blended = Active.blend(B, Terms, Op.neutral(Terms.Element));
  return Kind == Construct::Reduce
             ? reduce(B, Blended, Dims, Op,
                      /*Loose=*/RegroupsSums && Op.name().ends_with("add"))
             : scan(B, Blended, Dims, Op);
}

Block ConstructWidener::slice(const CallInst &Call) {
  Coord Fixed = coordAt(Call, 1);
  DimSet Dims = slicedDims(Call);
  return rearrange(Call, [&](Coord At) {
    for (unsigned Dim : seq(MaxRank))
      if (contains(Dims, Dim))
        At[Dim] = Fixed[Dim];
    return arg(Call, 0).at(At);
  });
}

Block ConstructWidener::shuffle(const CallInst &Call) {
  auto Found = Facts.Shuffles.find(&Call);
  if (Found == Facts.Shuffles.end())
    return arg(Call, 0);
  Shape Whole = Lanes[&Call];
  return rearrange(Call, [&](const Coord &At) {
    uint64_t Index = Found->second[Whole.flatIndex(At)];
    return arg(Call, Index / Whole.size())
        .at(Whole.coordOf(Index % Whole.size()));
  });
}

Block ConstructWidener::pack(const CallInst &Call, Construct Kind,
                             const Mask &Active) {
  Shape Whole = Lanes[&Call];
  Block Chosen = B.broadcast(
      B.logicalAnd(Active.fit(B, Whole).toBlock(B), arg(Call, 0)), Whole);
  Block Source = B.broadcast(arg(Call, 1), Whole);
  return Kind == Construct::Expand ? expand(B, Source, Chosen)
                                   : compress(B, Source, Chosen);
}

Block ConstructWidener::stack(const CallInst &Call) {
  SmallVector<Block> Layers;
  Type *Element = Call.getType();
  for (unsigned Index : seq(1U, Call.arg_size())) {
    // C has promoted all but the first, and what it promotes is signed.
    Block Layer = arg(Call, Index);
    if (Layer.Element != Element && Layer.Element->is16bitFPTy())
      Layer = B.cast(Instruction::FPExt, Layer, B.getFloatTy());
    Layers.push_back(
        B.cast(CastInst::getCastOpcode(PoisonValue::get(Layer.Element), true,
                                       Element, isSigned(Call)),
               Layer, Element));
  }
  unsigned Last = stackedDim(Call);
  return rearrange(Call,
                   [&](const Coord &At) { return Layers[At[Last]].at(At); });
}

void ConstructWidener::toVector(const CallInst &Call, const Mask &Active) {
  Block Source = arg(Call, 3);
  if (Source.isScalar() && constantAt(Call, 2) != 0)
    Source = B.broadcast(Source, Shape(constantAt(Call, 1).value_or(1)));
  auto Scope = B.under(B.where(Active.any(B)));
  store(B,
        Access::dense(B, arg(Call, 0).scalar(), Source.shape(), Source.Element),
        Source);
}

void ConstructWidener::assumeAligned(const CallInst &Call, const Mask &Active) {
  const Widened &Pointer = Values[Call.getArgOperand(0)];
  std::optional<uint64_t> Bytes = constantAt(Call, 1);
  // The promise may be about a lane that is not active.
  if (!Active.isAll() || !Bytes || !has_single_bit(*Bytes))
    return;
  Value *Address = nullptr;
  if (Pointer.Value.isScalar())
    Address = Pointer.Value.scalar();
  else if (Pointer.Form && !Pointer.Form->Guard)
    Address = Pointer.Form->at(B, coordAt(Call, 2));
  if (Address)
    B.CreateAlignmentAssumption(B.dataLayout(), Address, B.getInt64(*Bytes));
}

/// Compares each lane with every other. It may say yes in error, which it does
/// outright if finding out would cost more than the work that it guards.
Value *ConstructWidener::collides(const CallInst &Call) {
  constexpr uint64_t MaxInstructions = 2000;
  const std::optional<Affine> &Form = Values[Call.getArgOperand(2)].Form;
  DimSet Dims = dimsAt(Call, 0) & arg(Call, 2).shape().dims();
  if (Dims == 0 ||
      (Form && !Form->Guard && Form->Rows.isScalar() && has_single_bit(Dims) &&
       Form->constantStride(countr_zero(Dims)).value_or(0) != 0))
    return B.getFalse();
  Block Keys =
      B.freeze(B.cast(Instruction::PtrToInt, arg(Call, 2), B.getInt32Ty()));
  Shape Whole = Keys.shape();
  Shape Along = Whole.only(Dims);
  // A shuffle, a comparison and an `or`.
  uint64_t Instructions =
      uint64_t{3} * (Along.size() / 2) *
      divideCeil(Whole.size(), B.target().lanesOf(Keys.Element));
  if (Instructions >
      std::min(MaxInstructions, constantAt(Call, 1).value_or(0) * Whole.size()))
    return B.getTrue();
  Block Equal = B.getFalse();
  for (unsigned Distance : seq(1U, (Along.size() / 2) + 1)) {
    Block Others = B.rearrange(Whole, Keys.Element, [&](Coord At) {
      Coord Moved =
          Along.coordOf((Along.flatIndex(At) + Distance) % Along.size());
      for (unsigned Dim : seq(MaxRank))
        if (Along[Dim] != 1)
          At[Dim] = Moved[Dim];
      return Keys.at(At);
    });
    Equal = B.binary(
        Instruction::Or, Equal,
        B.map({Keys, Others}, B.getInt1Ty(), [&](ArrayRef<Value *> In) {
          return B.CreateICmpEQ(In[0], In[1]);
        }));
  }
  return reduce(B, Equal, AllDims, {.Reduction = Intrinsic::vector_reduce_or})
      .scalar();
}

Access ConstructWidener::exitRecord(const Value *Record) {
  return Access::dense(B, ExitRecords.lookup(Record), Lanes[Record],
                       B.getInt32Ty());
}

void ConstructWidener::leave(const CallInst &Call, const Mask &Active) {
  Access Record = exitRecord(Call.getArgOperand(0));
  const Block &Lane = arg(Call, 1);
  Block Leaving =
      Active.blend(B, B.broadcast(Lane, Lane.shape() | Record.Whole),
                   Lowest.neutral(Lane.Element));
  Block First = reduce(B, Leaving, ~Record.Whole.dims(), Lowest);
  store(
      B, Record,
      B.map({load(B, Record), First}, Lane.Element, [&](ArrayRef<Value *> In) {
        return B.CreateBinaryIntrinsic(Intrinsic::umin, In[0], In[1]);
      }));
}

std::optional<Widened> ConstructWidener::widenConstruct(CallInst &Call,
                                                        Construct Kind,
                                                        const Mask &Active) {
  Shape Whole = Lanes[&Call];
  switch (Kind) {
  case Construct::Block:
    return Widened{Constant::getNullValue(Call.getType())};
  case Construct::Id:
  case Construct::LoopId:
    return laneIndex(Call);
  case Construct::Reduce:
  case Construct::Scan:
    return Widened{combine(Call, Kind, Active)};
  case Construct::Broadcast:
    return Widened{.Value = B.broadcast(arg(Call, 2), Whole),
                   .Form = Values[Call.getArgOperand(2)].Form};
  case Construct::Slice:
    return Widened{slice(Call)};
  case Construct::Shuffle:
  case Construct::ShufflePair:
    return Widened{shuffle(Call)};
  case Construct::Permute:
    return Widened{permute(B, B.broadcast(arg(Call, 0), Whole),
                           B.broadcast(arg(Call, 1), Whole))};
  case Construct::Rotate:
    return Widened{rotate(B, arg(Call, 0), arg(Call, 1).scalar())};
  case Construct::Compress:
  case Construct::Expand:
    return Widened{pack(Call, Kind, Active)};
  case Construct::Position:
    return Widened{
        toBlock(B, Affine::dense(B.getInt64(0), Whole, B.getInt64(1), B), Whole,
                Call.getType())};
  case Construct::Carryless:
    return Widened{B.map({arg(Call, 0), arg(Call, 1)}, Call.getType(),
                         [&](ArrayRef<Value *> In) {
                           return B.target().multiplyCarryless(B, In[0], In[1]);
                         })};
  case Construct::Stack:
    return Widened{stack(Call)};
  case Construct::Reshape:
    return Widened{B.reshape(arg(Call, 1), Whole)};
  case Construct::Reinterpret:
    return Widened{
        Block(Whole, B.CreateBitCast(arg(Call, 1).value(),
                                     typeOf(Whole, Call.getType())))};
  case Construct::FromVector: {
    auto Scope = B.under(B.where(Active.any(B)));
    return Widened{load(
        B, Access::dense(B, arg(Call, 1).scalar(), Whole, Call.getType()))};
  }
  case Construct::ToVector:
    toVector(Call, Active);
    return std::nullopt;
  case Construct::Align:
    assumeAligned(Call, Active);
    return Values[Call.getArgOperand(0)];
  case Construct::Implicit:
  case Construct::TripCount:
  case Construct::Chunk:
  case Construct::Reduced:
    return Values[Call.getArgOperand(Call.arg_size() - 1)];
  case Construct::Exits:
    ExitRecords[&Call] = spill(B, B.broadcast(arg(Call, 1), Whole));
    return std::nullopt;
  case Construct::Leave:
    leave(Call, Active);
    return std::nullopt;
  case Construct::FirstOut:
    return Widened{load(B, exitRecord(Call.getArgOperand(0)))};
  case Construct::Pick:
    return Widened{pickFirst(B, arg(Call, 2), Active.where(B, arg(Call, 1)),
                             dimsAt(Call, 0), Whole)};
  case Construct::Collides:
    return Widened{collides(Call)};
  case Construct::Copies:
    return Widened{B.getInt64(Lanes[Call.getArgOperand(0)].size())};
  default:
    return std::nullopt;
  }
}

bool ConstructWidener::widenSpecial(Instruction &I, const Mask &Active) {
  std::optional<Widened> Result;
  if (std::optional<Construct> Kind = constructOf(&I);
      Kind && Kind != Construct::Caught) {
    Result = widenConstruct(cast<CallInst>(I), *Kind, Active);
  } else if (auto Plan = Facts.Calls.find(&I); Plan != Facts.Calls.end()) {
    if (const Candidate *Vector = Plan->second.Vector)
      Remarks.detail(I, "Candidate",
                     "this is a call of the vector candidate '" +
                         Vector->Fn->getName() + "'");
    if (std::optional<Block> Returned = emitCall(
            B, Values, I, Plan->second, Active, Facts.Masks.lookup(&I).All))
      Result = {B.broadcast(*Returned, Lanes[&I])};
  } else {
    return false;
  }
  if (Result)
    Values.define(&I, std::move(*Result));
  return true;
}

/// One remark for each annotated loop, and one for the function if it has block
/// values from elsewhere too.
void remarkVectorized(Function &F, const Shapes &Lanes, const Target &Machine) {
  OptimizationRemarkEmitter Remarks(&F);
  auto Describe = [&](const Shape &Whole) {
    return (" in blocks of shape " + Whole.str() + ", on " +
            Twine(Machine.registerBits()) + "-bit registers")
        .str();
  };
  MapVector<const DILocation *, Shape> Loops;
  Shape Largest;
  bool NamesLanes = false;
  for (const Instruction &I : instructions(F)) {
    Shape Whole = Lanes[&I];
    if (Whole.isScalar())
      continue;
    if (Whole.size() > Largest.size())
      Largest = Whole;
    if (constructOf(&I) == Construct::LoopId)
      Loops[I.getDebugLoc()] = Loops[I.getDebugLoc()] | Whole;
    else if (constructOf(&I) && blockArgument(cast<CallBase>(I)))
      NamesLanes = true;
  }
  for (auto &[Where, Whole] : Loops)
    Remarks.emit(
        OptimizationRemark(RippleRemarks, "Loop", DebugLoc(Where), &F.front())
        << versionLabel(F) << "vectorized this loop" << Describe(Whole));
  if (NamesLanes)
    Remarks.emit(OptimizationRemark(RippleRemarks, "Function", &F)
                 << versionLabel(F) << "vectorized this function"
                 << Describe(Largest));
}

} // namespace

void widen(pssa::Function &Body, Inferred &Facts, const Target &Machine,
           bool RegroupsSums) {
  remarkVectorized(Body.source(), Facts.Lanes, Machine);
  ConstructWidener(Body, Facts, Machine, RegroupsSums).run();
}

} // namespace lanewise::ripple
