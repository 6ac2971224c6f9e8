#include "ripple/WidenConstructs.h"

#include "ripple/Blocks.h"
#include "ripple/CallEmitter.h"
#include "ripple/Constructs.h"
#include "simd/Compress.h"
#include "simd/Memory.h"
#include "simd/Permute.h"
#include "simd/Reduce.h"
#include "simd/matrix/WidenZA.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

using namespace simd;

namespace {

constexpr Combiner Lowest{.Reduction = Intrinsic::vector_reduce_umin};

class ConstructWidener final : public ZAWidener {
public:
  ConstructWidener(pssa::Function &Body, const Inferred &Facts,
                   const Target &Machine)
      : ZAWidener(Body, Facts.Lanes, Machine, {Body.source(), "ripple"}),
        Facts(Facts) {
    Remarks.shapes(Body, Facts, Machine);
  }

private:
  bool widenSpecial(Instruction &I, const Mask &Active) override;
  bool branchesOnMasks() const override { return true; }
  /// The result, for the constructs that have one.
  std::optional<Widened> widenConstruct(CallInst &Call, Construct Kind,
                                        const Mask &Active);

  const Block &arg(const CallInst &Call, unsigned Index) {
    return Values[Call.getArgOperand(Index)].Value;
  }
  Block rearrange(const CallInst &Call,
                  function_ref<LaneRef(const Coord &)> Pick) {
    return E.rearrange(E.layoutOf(Lanes[&Call], Call.getType()), Call.getType(),
                       Pick);
  }

  Widened laneIndex(const CallInst &Call);
  Block combine(const CallInst &Call, Construct Kind, const Mask &Active);
  Block slice(const CallInst &Call);
  Block shuffle(const CallInst &Call);
  Block pack(const CallInst &Call, Construct Kind, const Mask &Active);
  bool storeCompressed(StoreInst &Store, const Mask &Active);
  Block stack(const CallInst &Call);
  void toVector(const CallInst &Call, const Mask &Active);
  void assumeAligned(const CallInst &Call, const Mask &Active);
  Value *collides(const CallInst &Call);
  Access exitRecord(const Value *Record);
  void leave(const CallInst &Call, const Mask &Active);

  const Inferred &Facts;
  /// For each `exits`, the lowest lane that has left.
  DenseMap<const Value *, AllocaInst *> ExitRecords;
  DenseMap<const Value *, Compressed> Compressions;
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
    return {E.getInt64(0)};
  Affine Form = Affine::laneIndex(E.getContext(), Whole.rank() - 1);
  return {.Value = toBlock(E, Form, Whole, Call.getType()), .Form = Form};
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
  Block Blended = Active.blend(E, Terms, Op.neutral(Terms.Element));
  return Kind == Construct::Reduce ? reduce(E, Blended, Dims, Op)
                                   : scan(E, Blended, Dims, Op);
}

Block ConstructWidener::slice(const CallInst &Call) {
  Coord Fixed = coordAt(Call, 1);
  DimSet Dims = slicedDims(Call);
  return rearrange(Call, [&](Coord At) {
    for (unsigned Dim : seq(MaxRank))
      if (contains(Dims, Dim))
        At[Dim] = Fixed[Dim];
    return laneAt(arg(Call, 0), At);
  });
}

Block ConstructWidener::shuffle(const CallInst &Call) {
  auto Found = Facts.Shuffles.find(&Call);
  if (Found == Facts.Shuffles.end())
    return arg(Call, 0);
  Shape Whole = Lanes[&Call];
  return rearrange(Call, [&](const Coord &At) {
    uint64_t Index = Found->second[Whole.flatIndex(At)];
    return laneAt(arg(Call, Index / Whole.size()),
                  Whole.coordOf(Index % Whole.size()));
  });
}

Block ConstructWidener::pack(const CallInst &Call, Construct Kind,
                             const Mask &Active) {
  Shape Whole = Lanes[&Call];
  Block Chosen = E.broadcast(
      E.logicalAnd(Active.fit(E, Whole).toBlock(E), arg(Call, 0)), Whole);
  Block Source = E.broadcast(arg(Call, 1), Whole);
  if (Whole.isScalar())
    return E.select(Chosen, Source, Constant::getNullValue(Source.Element));
  if (Kind == Construct::Expand)
    return expand(E, Source, Chosen);
  return toBlock(E, Compressions[&Call] = compress(E, Source, Chosen));
}

/// Spares the result of a compression from being put together in registers.
bool ConstructWidener::storeCompressed(StoreInst &Store, const Mask &Active) {
  auto Found = Compressions.find(Store.getValueOperand());
  const std::optional<Affine> &Form = Values[Store.getPointerOperand()].Form;
  return Found != Compressions.end() && Form && Active.isAll() &&
         Store.isSimple() && Lanes[&Store] == Found->second.Whole &&
         storeIfDense(E, *Form, Store.getAlign(), Found->second);
}

Block ConstructWidener::stack(const CallInst &Call) {
  SmallVector<Block> Layers;
  Type *Element = Call.getType();
  for (unsigned Index : seq(1U, Call.arg_size())) {
    // C has promoted all but the first, and what it promotes is signed.
    Block Layer = arg(Call, Index);
    if (Layer.Element != Element && Layer.Element->is16bitFPTy())
      Layer = E.cast(Instruction::FPExt, Layer, E.getFloatTy());
    Layers.push_back(
        E.cast(CastInst::getCastOpcode(PoisonValue::get(Layer.Element), true,
                                       Element, isSigned(Call)),
               Layer, Element));
  }
  unsigned Last = stackedDim(Call);
  return rearrange(
      Call, [&](const Coord &At) { return laneAt(Layers[At[Last]], At); });
}

void ConstructWidener::toVector(const CallInst &Call, const Mask &Active) {
  Block Source = arg(Call, 3);
  if (Source.isScalar() && constantAt(Call, 2) != 0)
    Source = E.broadcast(Source, Shape(constantAt(Call, 1).value_or(1)));
  auto Scope = E.under(E.where(Active.any(E)));
  store(E,
        denseAccess(E, arg(Call, 0).scalar(), Source.shape(), Source.Element),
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
    Address = Pointer.Form->at(E, coordAt(Call, 2));
  if (Address)
    E.CreateAlignmentAssumption(E.dataLayout(), Address, E.getInt64(*Bytes));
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
    return E.getFalse();
  Block Keys =
      E.freeze(E.cast(Instruction::PtrToInt, arg(Call, 2), E.getInt32Ty()));
  Shape Whole = Keys.shape();
  Shape Along = Whole.only(Dims);
  // A shuffle, a comparison and an `or`.
  uint64_t Instructions =
      uint64_t{3} * (Along.size() / 2) *
      divideCeil(Whole.size(), E.target().lanesOf(Keys.Element));
  if (Instructions >
      std::min(MaxInstructions, constantAt(Call, 1).value_or(0) * Whole.size()))
    return E.getTrue();
  Block Equal = E.getFalse();
  for (unsigned Distance : seq(1U, (Along.size() / 2) + 1)) {
    Block Others = E.rearrange(Keys.Lanes, Keys.Element, [&](Coord At) {
      Coord Moved =
          Along.coordOf((Along.flatIndex(At) + Distance) % Along.size());
      for (unsigned Dim : seq(MaxRank))
        if (Along[Dim] != 1)
          At[Dim] = Moved[Dim];
      return laneAt(Keys, At);
    });
    Equal = E.binary(
        Instruction::Or, Equal,
        E.map({Keys, Others}, E.getInt1Ty(), [&](ArrayRef<Value *> In) {
          return E.CreateICmpEQ(In[0], In[1]);
        }));
  }
  return reduce(E, Equal, AllDims, {.Reduction = Intrinsic::vector_reduce_or})
      .scalar();
}

Access ConstructWidener::exitRecord(const Value *Record) {
  return denseAccess(E, ExitRecords.lookup(Record), Lanes[Record],
                     E.getInt32Ty());
}

void ConstructWidener::leave(const CallInst &Call, const Mask &Active) {
  Access Record = exitRecord(Call.getArgOperand(0));
  const Block &Lane = arg(Call, 1);
  Block Leaving =
      Active.blend(E, E.broadcast(Lane, Lane.shape() | Record.Whole),
                   Lowest.neutral(Lane.Element));
  Block First = reduce(E, Leaving, ~Record.Whole.dims(), Lowest);
  store(
      E, Record,
      E.map({load(E, Record), First}, Lane.Element, [&](ArrayRef<Value *> In) {
        return E.CreateBinaryIntrinsic(Intrinsic::umin, In[0], In[1]);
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
    return Widened{.Value = E.broadcast(arg(Call, 2), Whole),
                   .Form = Values[Call.getArgOperand(2)].Form};
  case Construct::Slice:
    return Widened{slice(Call)};
  case Construct::Shuffle:
  case Construct::ShufflePair:
    return Widened{shuffle(Call)};
  case Construct::Permute:
    return Widened{permute(E, E.broadcast(arg(Call, 0), Whole),
                           E.broadcast(arg(Call, 1), Whole))};
  case Construct::Rotate:
    return Widened{rotate(E, arg(Call, 0), arg(Call, 1).scalar())};
  case Construct::Compress:
  case Construct::Expand:
    return Widened{pack(Call, Kind, Active)};
  case Construct::Stack:
    return Widened{stack(Call)};
  case Construct::Reshape:
    return Widened{E.reshape(arg(Call, 1), Whole)};
  case Construct::Reinterpret:
    return Widened{reinterpret(E, arg(Call, 1), Whole, Call.getType())};
  case Construct::FromVector: {
    auto Scope = E.under(E.where(Active.any(E)));
    return Widened{
        load(E, denseAccess(E, arg(Call, 1).scalar(), Whole, Call.getType()))};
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
    ExitRecords[&Call] = spill(E, E.broadcast(arg(Call, 1), Whole));
    return std::nullopt;
  case Construct::Leave:
    leave(Call, Active);
    return std::nullopt;
  case Construct::FirstOut:
    return Widened{load(E, exitRecord(Call.getArgOperand(0)))};
  case Construct::Pick:
    return Widened{pickFirst(E, arg(Call, 2), Active.where(E, arg(Call, 1)),
                             dimsAt(Call, 0), Whole)};
  case Construct::Collides:
    return Widened{collides(Call)};
  case Construct::Copies:
    return Widened{E.getInt64(Lanes[Call.getArgOperand(0)].size())};
  default:
    return std::nullopt;
  }
}

bool ConstructWidener::widenSpecial(Instruction &I, const Mask &Active) {
  if (auto *Store = dyn_cast<StoreInst>(&I);
      Store && storeCompressed(*Store, Active))
    return true;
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
            E, Values, I, Plan->second, Active, Facts.Masks.lookup(&I).All))
      Result = {E.broadcast(*Returned, Lanes[&I])};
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
        OptimizationRemark("ripple", "Loop", DebugLoc(Where), &F.front())
        << "vectorized this loop" << Describe(Whole));
  if (NamesLanes)
    Remarks.emit(OptimizationRemark("ripple", "Function", &F)
                 << "vectorized this function" << Describe(Largest));
}

} // namespace

void widen(pssa::Function &Body, const Inferred &Facts, const Target &Machine) {
  remarkVectorized(Body.source(), Facts.Lanes, Machine);
  ConstructWidener(Body, Facts, Machine).run();
}

} // namespace lanewise::ripple
