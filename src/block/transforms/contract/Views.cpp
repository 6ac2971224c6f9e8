#include "block/transforms/contract/Views.h"

#include "block/ir/Access.h"
#include "block/ir/Values.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

constexpr unsigned MaxDepth = 8;
constexpr unsigned WordBits = 32;

LaneRef laneOf(Value *V, int Lane) {
  return {.Source = V,
          .Lane = V->getType()->isVectorTy() ? Lane : LaneRef::Whole};
}

/// What the lane \p Lane of \p I copies, if it only moves lanes.
std::optional<LaneRef> stepBack(Value *V, int Lane) {
  if (auto *Known = dyn_cast<Constant>(V); Known && !isa<ConstantExpr>(V))
    return LaneRef{.Source = Known->getAggregateElement(Lane)};
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(V)) {
    int Width = static_cast<int>(widthOf(Shuffle->getOperand(0)));
    int From = Shuffle->getMaskValue(Lane);
    return From < 0
               ? LaneRef{.Source =
                             PoisonValue::get(V->getType()->getScalarType())}
               : laneOf(Shuffle->getOperand(From / Width), From % Width);
  }
  if (uint64_t At = 0;
      match(V, m_InsertElt(m_Value(), m_Value(), m_ConstantInt(At))))
    return laneOf(cast<User>(V)->getOperand(std::cmp_equal(At, Lane)), Lane);
  if (std::optional<Op> Own = Op::of(V); Own && Own->Is == Opcode::Broadcast)
    return laneOf(cast<User>(V)->getOperand(0),
                  static_cast<int>(Own->Whole.without(Own->Along)
                                       .flatIndex(Own->Whole.coordOf(Lane))));
  return std::nullopt;
}

/// Whether each lane is computed from that of its operands, at little cost.
bool isCheapArithmetic(const Value *V) {
  return isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst>(V) &&
         !isa<BitCastInst>(V) && !cast<Instruction>(V)->isIntDivRem();
}

std::optional<Access> asPlainLoad(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  std::optional<Access> Load = I ? Access::of(*I) : std::nullopt;
  return Load && Load->Form && !Load->Form->Guard && !Load->isMasked()
             ? Load
             : std::nullopt;
}

/// `Base + Bytes + Steps * the stride that is no constant`.
struct Place {
  Value *Base;
  int64_t Bytes = 0;
  int64_t Steps = 0;
};

/// Finds the address of each lane of some loads.
class Places {
public:
  explicit Places(ScalarEvolution &SE) : SE(SE) {}

  /// From the base of the first that was asked for.
  std::optional<Place> of(LaneRef Lane);

  Value *Stride = nullptr;

private:
  ScalarEvolution &SE;
  Value *First = nullptr;
  DenseMap<Value *, std::optional<Access>> Loads;
  DenseMap<Value *, std::optional<APInt>> Gaps;
};

std::optional<Place> Places::of(LaneRef Lane) {
  Place Own{.Base = nullptr};
  if (auto *Scalar = dyn_cast<LoadInst>(Lane.Source);
      Scalar && Scalar->isSimple() && Lane.Lane == LaneRef::Whole) {
    Own.Base = Scalar->getPointerOperand();
  } else {
    auto [Entry, IsNew] = Loads.try_emplace(Lane.Source);
    std::optional<Access> &Load = Entry->second;
    if (IsNew)
      Load = asPlainLoad(Lane.Source);
    if (!Load)
      return std::nullopt;
    const Affine &Form = Load->Form.value();
    Coord At = Load->Whole.coordOf(Lane.Lane);
    Own.Base = Form.Bases[Form.Rows.flatIndex(At)];
    for (unsigned Dim : dimsIn(Load->Whole.dims())) {
      if (std::optional<int> Known = Form.constantStride(Dim))
        Own.Bytes += int64_t{*Known} * At[Dim];
      else if (Stride && Stride != Form.Strides[Dim])
        return std::nullopt;
      else
        std::tie(Stride, Own.Steps) =
            std::pair(Form.Strides[Dim], Own.Steps + At[Dim]);
    }
  }
  First = First ? First : Own.Base;
  auto [Entry, IsNew] = Gaps.try_emplace(Own.Base);
  std::optional<APInt> &Gap = Entry->second;
  if (IsNew && Own.Base->getType() == First->getType())
    Gap = SE.computeConstantDifference(SE.getSCEV(Own.Base), SE.getSCEV(First));
  if (!Gap || !Gap->isSignedIntN(32))
    return std::nullopt;
  return Place{.Base = First,
               .Bytes = Own.Bytes + Gap->getSExtValue(),
               .Steps = Own.Steps};
}

/// The last of \p Loads, if they all see the same memory.
Instruction *lastOf(ArrayRef<Instruction *> Loads) {
  if (any_of(Loads, [&](const Instruction *I) {
        return I->getParent() != Loads.front()->getParent();
      }))
    return nullptr;
  auto [First, Last] = std::ranges::minmax(
      Loads, [](Instruction *X, Instruction *Y) { return X->comesBefore(Y); });
  return any_of(make_range(First->getIterator(), Last->getIterator()),
                [](const Instruction &I) {
                  const auto *Call = dyn_cast<CallBase>(&I);
                  return I.mayWriteToMemory() &&
                         !(Call && Call->onlyAccessesInaccessibleMemory());
                })
             ? nullptr
             : Last;
}

bool isSlice(ArrayRef<LaneRef> Lanes) {
  return all_of(enumerate(Lanes), [&](auto Entry) {
    return Entry.value() == LaneRef{.Source = Lanes.front().Source,
                                    .Lane = Lanes.front().Lane +
                                            static_cast<int>(Entry.index())};
  });
}

} // namespace

LaneRef originOf(LaneRef Lane) {
  while (std::optional<LaneRef> Before = Lane.Lane == LaneRef::Whole
                                             ? std::nullopt
                                             : stepBack(Lane.Source, Lane.Lane))
    Lane = *Before;
  return Lane;
}

bool readsConstantTable(const Instruction &I) {
  std::optional<Access> Load = Access::of(I);
  const auto *Table =
      Load && Load->Scattered && !Load->Form && !Load->isMasked()
          ? dyn_cast_if_present<GlobalVariable>(Load->Scattered->Table)
          : nullptr;
  return Table && Table->isConstant();
}

Value *View::in(IRBuilderBase &B, const Shape &Whole) const {
  if (Own == Whole)
    return Lanes;
  if (Own.isScalar())
    return B.CreateVectorSplat(Whole.size(), Lanes);
  return Op{.Is = Opcode::Broadcast,
            .Whole = Whole,
            .Along = Whole.dims() & ~Own.dims()}
      .create(B, typeOf(Whole, Lanes->getType()->getScalarType()), Lanes);
}

const std::vector<unsigned> &Views::classesOf(Value *V, unsigned Depth) {
  auto [Entry, IsNew] = Classes.try_emplace(V);
  std::vector<unsigned> &Own = Entry->second;
  if (!IsNew)
    return Own;
  // What a lane is made from tells it apart.
  using Part = std::pair<Value *, unsigned>;
  auto PartOf = [&](LaneRef Lane) {
    Lane = originOf(Lane);
    return Part(Lane.Source,
                Lane.Lane == LaneRef::Whole
                    ? 0
                    : classesOf(Lane.Source, Depth + 1)[Lane.Lane]);
  };
  std::map<SmallVector<Part, 2>, unsigned> Numbers;
  bool Moves = stepBack(V, 0).has_value();
  for (int Lane : seq<int>(widthOf(V))) {
    SmallVector<Part, 2> Parts;
    if (Moves)
      Parts.push_back(PartOf(laneOf(V, Lane)));
    else if (Depth < MaxDepth && isCheapArithmetic(V))
      for (Value *Operand : cast<User>(V)->operand_values())
        Parts.push_back(PartOf(laneOf(Operand, Lane)));
    else
      Parts.emplace_back(V, Lane);
    Own.push_back(Numbers.try_emplace(Parts, Numbers.size()).first->second);
  }
  return Own;
}

/// One load, if \p Lanes are loaded from evenly spaced addresses.
Value *Views::reload(ArrayRef<LaneRef> Lanes, const Shape &Whole) {
  Places Finder(SE);
  SmallVector<Place> All;
  SmallSetVector<Instruction *, 4> Loads;
  for (LaneRef Lane : Lanes) {
    std::optional<Place> Own = Finder.of(Lane);
    if (!Own)
      return nullptr;
    All.push_back(*Own);
    Loads.insert(cast<Instruction>(Lane.Source));
  }
  auto StepAlong = [&](unsigned Dim) {
    const Place &Next = All[Whole.only((1U << Dim) - 1).size()];
    return std::pair(Next.Bytes - All[0].Bytes, Next.Steps - All[0].Steps);
  };
  for (auto [Flat, Own] : enumerate(All)) {
    Place Expected = All.front();
    for (unsigned Dim : dimsIn(Whole.dims())) {
      Expected.Bytes += StepAlong(Dim).first * Whole.coordOf(Flat)[Dim];
      Expected.Steps += StepAlong(Dim).second * Whole.coordOf(Flat)[Dim];
    }
    if (Own.Bytes != Expected.Bytes || Own.Steps != Expected.Steps)
      return nullptr;
  }
  Instruction *Last = lastOf(Loads.getArrayRef());
  if (!Last)
    return nullptr;

  IRBuilder<> B(Last);
  auto Distance = [&](int64_t Bytes, int64_t Steps) -> Value * {
    Value *Known = B.getInt64(Bytes);
    return Steps == 0
               ? Known
               : B.CreateAdd(B.CreateMul(Finder.Stride, B.getInt64(Steps)),
                             Known);
  };
  Access Where{.Element = Last->getType()->getScalarType(),
               .Whole = Whole,
               .Alignment = Align(1),
               .Form = Affine(),
               .Original = Last};
  Where.Form->Bases = {
      B.CreatePtrAdd(All[0].Base, Distance(All[0].Bytes, All[0].Steps))};
  for (unsigned Dim : dimsIn(Whole.dims()))
    Where.Form->Strides[Dim] = std::apply(Distance, StepAlong(Dim));
  CallInst *New = Where.create(B);
  for (const Instruction *Old : Loads)
    New->setAAMetadata(New->getAAMetadata().merge(Old->getAAMetadata()));
  return New;
}

Value *Views::build(IRBuilderBase &B, SmallVector<LaneRef> Lanes,
                    const Shape &Whole, unsigned Depth) {
  Type *Element = Lanes.front().Source->getType()->getScalarType();
  if (Lanes.size() > 1 && isSlice(Lanes) && !isBroadcast(Lanes.front().Source))
    return sliceOf(B, Lanes.front().Source, Lanes.front().Lane, Lanes.size());
  for (LaneRef &Lane : Lanes)
    Lane = originOf(Lane);
  auto [First, FirstLane] = Lanes.front();
  if (Lanes.size() == 1)
    return FirstLane == LaneRef::Whole
               ? First
               : B.CreateExtractElement(First, FirstLane);
  auto *Model = dyn_cast<Instruction>(First);
  if (!Model || Depth == MaxDepth || isSlice(Lanes) || all_equal(Lanes))
    return shuffleLanes(B, Lanes, Element);
  if (Value *Loaded = reload(Lanes, Whole))
    return Loaded;

  bool LooksUp = readsConstantTable(*Model);
  auto IsAlike = [&](LaneRef Lane) {
    auto *Other = dyn_cast<Instruction>(Lane.Source);
    return Other &&
           Other->isSameOperationAs(
               Model, Instruction::CompareUsingIntersectedAttrs) &&
           (!LooksUp || all_of(Model->operands(), [&](const Use &Own) {
             return Own->getType()->isVectorTy() ||
                    Own == Other->getOperand(Own.getOperandNo());
           }));
  };
  if (!(LooksUp || isCheapArithmetic(Model)) || !all_of(Lanes, IsAlike))
    return shuffleLanes(B, Lanes, Element);
  auto Operand = [&](unsigned Index) {
    return build(B,
                 map_to_vector(Lanes,
                               [&](LaneRef Lane) {
                                 return laneOf(
                                     cast<User>(Lane.Source)->getOperand(Index),
                                     Lane.Lane);
                               }),
                 Whole, Depth + 1);
  };
  if (LooksUp) {
    Access Where = Access::of(*Model).value();
    Where.Whole = Whole;
    Where.Scattered.value().Index = Operand(1);
    return Where.create(B);
  }
  auto *New = cast<Instruction>(repeatOn(
      B, *Model, map_to_vector<3>(seq(Model->getNumOperands()), Operand),
      typeOf(Whole, Element)));
  for (LaneRef Lane : Lanes)
    New->andIRFlags(Lane.Source);
  return New;
}

View Views::pick(IRBuilderBase &B, ArrayRef<LaneRef> Lanes,
                 const Shape &Whole) {
  auto Keys = map_to_vector(Lanes, [&](LaneRef Lane) {
    Lane = originOf(Lane);
    if (Lane.Lane != LaneRef::Whole)
      Lane.Lane = static_cast<int>(classesOf(Lane.Source)[Lane.Lane]);
    return Lane;
  });
  Shape Own = Whole;
  for (unsigned Dim : dimsIn(Whole.dims())) {
    unsigned Step = Whole.only((1U << Dim) - 1).size();
    if (all_of(seq(Whole.size()), [&](unsigned Flat) {
          return Flat / Step % Whole[Dim] == 0 ||
                 Keys[Flat] == Keys[Flat - Step];
        }))
      Own[Dim] = 1;
  }
  return {.Lanes = build(
              B,
              map_to_vector(seq(Own.size()),
                            [&](unsigned Flat) {
                              return Lanes[Whole.flatIndex(Own.coordOf(Flat))];
                            }),
              Own, 0),
          .Own = Own};
}

View asWords(IRBuilderBase &B, View Narrow) {
  unsigned Bits = elementBits(Narrow.Lanes);
  unsigned Each = WordBits / Bits;
  Shape Words = Narrow.Own;
  Words[0] = std::max(1U, Words[0] / Each);
  Shape Filled = Words;
  Filled[0] *= Each;
  Type *Ty = typeOf(Words, B.getInt32Ty());
  // A word that is loaded as one can be repeated straight from memory.
  std::optional<Access> Load = asPlainLoad(Narrow.Lanes);
  if (!Load || Words[0] != 1 || Load->Whole != Filled ||
      !Load->Form.value().Rows.isScalar() ||
      Load->Form.value().constantStride(0) != Bits / 8)
    return {.Lanes = B.CreateBitCast(Narrow.in(B, Filled), Ty), .Own = Words};
  IRBuilder<> At(cast<Instruction>(Narrow.Lanes));
  Load->Element = B.getInt32Ty();
  Load->Whole = Words;
  Load->Form.value().Strides[0] = nullptr;
  Instruction *New = nullptr;
  if (Words.isScalar())
    New = At.CreateAlignedLoad(Ty, Load->Form.value().Bases.front(),
                               Load->Alignment);
  else
    New = Load->create(At);
  copyAccessMetadata(*New, Load->Original);
  return {.Lanes = New, .Own = Words};
}

} // namespace lanewise::block
