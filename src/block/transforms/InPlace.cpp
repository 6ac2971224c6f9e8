#include "block/transforms/InPlace.h"

#include "support/Sanitizers.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

constexpr unsigned MaxNodes = 128;
/// The most operations that the fields share, and that each would then repeat.
constexpr unsigned MaxShared = 3;
/// The most loads that a value may be shuffled from.
constexpr unsigned MaxSources = 3;
/// How far to look when matching the operands of commutative operations.
constexpr unsigned Lookahead = 3;

/// One value for each field.
using Tuple = SmallVector<Value *, 4>;

/// Where a lane of \p V comes from, behind any shuffles.
LaneRef origin(Value *V, int Lane) {
  while (auto *Shuffle = dyn_cast<ShuffleVectorInst>(V)) {
    int Width = widthOf(Shuffle->getOperand(0));
    Lane = Shuffle->getMaskValue(Lane);
    if (Lane < 0)
      return {};
    V = Shuffle->getOperand(Lane / Width);
    Lane %= Width;
  }
  return {.Source = V, .Lane = Lane};
}

/// Whether \p A and \p B do the same to each lane of their operands.
bool areAlike(Value *A, Value *B) {
  auto *I = dyn_cast<Instruction>(A);
  auto *J = dyn_cast<Instruction>(B);
  // A division is done lane by lane in any order.
  if (!I || !J || !I->isSameOperationAs(J) ||
      (I->isIntDivRem() && !isa<Constant>(I->getOperand(1))))
    return false;
  if (auto *Call = dyn_cast<IntrinsicInst>(I))
    return Call->getCalledOperand() == cast<CallInst>(J)->getCalledOperand() &&
           isTriviallyVectorizable(Call->getIntrinsicID());
  if (isa<BitCastInst>(I))
    return elementBits(I) == elementBits(I->getOperand(0));
  return isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst>(I);
}

Value *withoutSign(Value *V) {
  return isa<UnaryOperator>(V) ? cast<User>(V)->getOperand(0) : V;
}

unsigned likeness(Value *A, Value *B, unsigned Depth);

unsigned operandLikeness(Instruction &I, Instruction &J, bool Crossed,
                         unsigned Depth) {
  return likeness(I.getOperand(0), J.getOperand(Crossed), Depth) +
         likeness(I.getOperand(1), J.getOperand(!Crossed), Depth);
}

unsigned likeness(Value *A, Value *B, unsigned Depth) {
  A = withoutSign(A);
  B = withoutSign(B);
  if (isa<ShuffleVectorInst>(A) && isa<ShuffleVectorInst>(B))
    return (origin(A, 0).Source == origin(B, 0).Source) + (A == B);
  if (Depth == 0 || !areAlike(A, B))
    return isa<Constant>(A) && isa<Constant>(B);
  auto &I = *cast<Instruction>(A);
  auto &J = *cast<Instruction>(B);
  if (isa<CastInst>(I))
    return 1 + likeness(I.getOperand(0), J.getOperand(0), Depth);
  if (I.getNumOperands() < 2)
    return 1;
  return 1 + std::max(operandLikeness(I, J, false, Depth - 1),
                      I.isCommutative() ? operandLikeness(I, J, true, Depth - 1)
                                        : 0);
}

/// The tuples of the operands of \p Of, whose members are alike.
SmallVector<Tuple, 3> operandsOf(const Tuple &Of) {
  auto &First = *cast<Instruction>(Of.front());
  SmallVector<Tuple, 3> Operands(range_size(inputsOf(First)));
  for (Value *Member : Of) {
    auto &I = *cast<Instruction>(Member);
    for (auto [Into, Operand] : zip(Operands, inputsOf(I)))
      Into.push_back(Operand);
    if (I.isCommutative() && operandLikeness(First, I, true, Lookahead) >
                                 operandLikeness(First, I, false, Lookahead))
      std::swap(Operands[0].back(), Operands[1].back());
  }
  return Operands;
}

/// If some of \p Of add reals and the others subtract, additions that give the
/// same.
std::optional<Tuple> asAdditions(const Tuple &Of) {
  auto Subtracts = [](Value *V) {
    return match(V, m_FSub(m_Value(), m_Value()));
  };
  if (all_of(Of, Subtracts) || none_of(Of, Subtracts) ||
      !all_of(Of, [&](Value *V) {
        return Subtracts(V) || match(V, m_FAdd(m_Value(), m_Value()));
      }))
    return std::nullopt;
  return map_to_vector<4>(Of, [&](Value *V) {
    auto *I = cast<Instruction>(V);
    IRBuilder<> B(I);
    return Subtracts(V) ? B.CreateFAddFMF(I->getOperand(0),
                                          B.CreateFNeg(I->getOperand(1)), I)
                        : V;
  });
}

bool differInSign(const Tuple &Of) {
  return any_of(Of, IsaPred<UnaryOperator>) &&
         !all_of(Of, IsaPred<UnaryOperator>);
}

class Merger {
public:
  Merger(IRBuilderBase &B, ArrayRef<Tuple> Roots) : B(B), Roots(Roots) {}

  bool isWorthwhile();
  Value *emit(const Tuple &Of);
  /// \p Root, with those of \p Fields that it has not.
  Value *putBack(const Tuple &Root, ArrayRef<Value *> Fields);

private:
  bool visit(const Tuple &Of);
  bool isCheapLeaf(const Tuple &Of);
  Value *flipSigns(const Tuple &Of, Value *Lanes);
  LaneRef laneOf(Value *Member, int Lane);

  IRBuilderBase &B;
  ArrayRef<Tuple> Roots;
  /// The operands of each tuple; none for a leaf.
  std::map<Tuple, SmallVector<Tuple, 3>> Nodes;
  /// The operations that only one field needs.
  SmallPtrSet<Value *, 32> Own;
  unsigned Shared = 0;
  /// Loads of whole arrays that have to be interleaved.
  SmallPtrSet<Value *, 2> Arrays;
  bool SavesShuffles = false;
  std::map<Tuple, Value *> Built;
  /// For a group of loads, the same memory in its own order.
  DenseMap<Value *, Value *> Reloaded;
};

bool isInvariant(Value *V) { return isa<Constant>(V) || getSplatValue(V); }

bool isArray(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  std::optional<Access> Where = I ? Access::of(*I) : std::nullopt;
  return Where && Where->Form && Where->isDense(I->getDataLayout());
}

/// The units in a record, if \p V is a group of loads that spans whole ones.
unsigned unitsLoadedBy(const Value *V) {
  const auto *I = dyn_cast_if_present<Instruction>(V);
  std::optional<Access> Where = I ? Access::of(*I) : std::nullopt;
  if (!Where || Where->Fields == 0)
    return 0;
  const DataLayout &DL = I->getDataLayout();
  unsigned Units =
      Where->recordSize(DL).value_or(0) / DL.getTypeStoreSize(Where->Element);
  // One row can do without the gap that ends its last record.
  return (std::cmp_equal(bit_width(Where->Fields), Units) ||
          (!Where->isMasked() && Where->Whole.rank() == 2)) &&
                 (isWholeRecord(*Where, DL) || mayReadGaps(*I->getFunction()))
             ? Units
             : 0;
}

LaneRef Merger::laneOf(Value *Member, int Lane) {
  if (Value *Scalar = getSplatValue(Member))
    return {.Source = Scalar};
  LaneRef From = origin(Member, Lane);
  unsigned Units = unitsLoadedBy(From.Source);
  if (Units == 0)
    return From;
  auto &Load = *cast<Instruction>(From.Source);
  Value *&InOrder = Reloaded[&Load];
  unsigned Fields = Op::of(&Load).value().Fields;
  if (!InOrder) {
    IRBuilder<> At(&Load);
    InOrder = inMemoryOrder(At, Access::of(Load).value()).create(At);
    if (std::cmp_not_equal(popcount(Fields), Units))
      forgetAliasTags(*cast<Instruction>(InOrder));
  }
  unsigned Records = widthOf(&Load) / popcount(Fields);
  return {.Source = InOrder,
          .Lane = static_cast<int>(From.Lane % Records * Units +
                                   dimsIn(Fields)[From.Lane / Records])};
}

bool Merger::isCheapLeaf(const Tuple &Of) {
  if (elementBits(Of.front()) != elementBits(Roots.front().front()))
    return false;
  if (all_equal(Of))
    return true;
  // Such as the sines and cosines of a rotation.
  if (Of.size() == 2 && all_of(Of, isArray)) {
    Arrays.insert_range(Of);
    return Arrays.size() == 2;
  }
  SmallPtrSet<Value *, 4> Loads;
  for (Value *Member : Of) {
    Value *Load = origin(Member, 0).Source;
    unsigned Units = unitsLoadedBy(Load);
    if (Units == 0 || Units > 2 * Of.size())
      return false;
    Loads.insert(Load);
  }
  return Loads.size() <= MaxSources;
}

bool Merger::visit(const Tuple &Of) {
  if (!Nodes.try_emplace(Of).second)
    return true;
  Value *First = Of.front();
  if (!First->getType()->isVectorTy())
    return all_equal(Of);
  if (all_of(Of, isInvariant))
    return true;
  if (std::optional<Tuple> Alike = differInSign(Of)
                                       ? map_to_vector<4>(Of, withoutSign)
                                       : asAdditions(Of)) {
    Nodes[Of] = {*Alike};
    return visit(*Alike);
  }
  bool IsShared = all_equal(Of);
  // Going on to the source of a shared value keeps its range in sight.
  if (Nodes.size() > MaxNodes ||
      !all_of(Of, [&](Value *V) { return areAlike(First, V); }) ||
      (IsShared && !isa<CastInst>(First) && Shared++ >= MaxShared)) {
    SavesShuffles |= !IsShared && !isArray(First);
    return isCheapLeaf(Of);
  }
  if (!IsShared && !isa<CastInst>(First))
    Own.insert_range(Of);
  return all_of(Nodes[Of] = operandsOf(Of),
                [&](const Tuple &Operand) { return visit(Operand); });
}

bool Merger::isWorthwhile() {
  if (!all_of(Roots, [&](const Tuple &Root) { return visit(Root); }) ||
      !SavesShuffles)
    return false;
  SmallPtrSet<Value *, 32> Replaced;
  for (const auto &[Of, Operands] : Nodes)
    Replaced.insert_range(Of);
  // Whatever else needs a field's own value would have it computed twice.
  return all_of(Own, [&](Value *V) {
    return V->hasOneUse() ||
           all_of(V->users(), [&](User *U) { return Replaced.contains(U); });
  });
}

Value *Merger::flipSigns(const Tuple &Of, Value *Lanes) {
  unsigned Bits = elementBits(Lanes);
  Constant *Signs = ConstantVector::get(
      map_to_vector(seq(widthOf(Lanes)), [&](unsigned At) -> Constant * {
        return B.getInt(isa<UnaryOperator>(Of[At % Of.size()])
                            ? APInt::getSignMask(Bits)
                            : APInt::getZero(Bits));
      }));
  return B.CreateBitCast(B.CreateXor(asIntegers(B, Lanes, Bits), Signs),
                         Lanes->getType());
}

Value *Merger::emit(const Tuple &Of) {
  Type *Element = Of.front()->getType()->getScalarType();
  if (Element == Of.front()->getType())
    return Of.front();
  if (auto Found = Built.find(Of); Found != Built.end())
    return Found->second;
  unsigned Lanes = Of.size() * widthOf(Of.front());
  const SmallVector<Tuple, 3> &Operands = Nodes[Of];
  if (Operands.empty())
    return Built[Of] =
               shuffleLanes(B,
                            map_to_vector(seq(Lanes),
                                          [&](unsigned At) {
                                            return laneOf(Of[At % Of.size()],
                                                          At / Of.size());
                                          }),
                            Element);

  auto In = map_to_vector<3>(
      Operands, [&](const Tuple &Operand) { return emit(Operand); });
  if (differInSign(Of))
    return Built[Of] = flipSigns(Of, In.front());
  // It has been restated.
  if (!all_of(Of, [&](Value *V) { return areAlike(Of.front(), V); }))
    return In.front();
  Type *Ty = FixedVectorType::get(Element, Lanes);
  auto *Result =
      cast<Instruction>(repeatOn(B, *cast<Instruction>(Of.front()), In, Ty));
  Result->dropUnknownNonDebugMetadata();
  propagateIRFlags(Result, Of);
  return Built[Of] = Result;
}

Value *Merger::putBack(const Tuple &Root, ArrayRef<Value *> Fields) {
  Value *Computed = emit(Root);
  if (equal(Fields, Root))
    return Computed;
  SmallVector<LaneRef> Others(widthOf(Computed));
  for (auto [At, Other] : enumerate(Others))
    if (size_t Field = At % Root.size(); Fields[Field] != Root[Field])
      Other = laneOf(Fields[Field], At / Root.size());
  Value *Rest = shuffleLanes(B, Others, Computed->getType()->getScalarType());
  return B.CreateSelect(
      ConstantVector::get(map_to_vector(Others,
                                        [&](LaneRef Other) -> Constant * {
                                          return B.getInt1(Other.Source);
                                        })),
      Rest, Computed);
}

/// A field such as alpha is often a constant or a copy. Another field stands in
/// for it, so that all are alike.
Tuple withStandIns(ArrayRef<Value *> Fields) {
  auto IsGiven = [&](Value *Field) {
    unsigned Units = unitsLoadedBy(origin(Field, 0).Source);
    return getSplatValue(Field) || (Units != 0 && Units <= 2 * Fields.size());
  };
  Tuple Root(Fields);
  if (all_of(Fields, IsGiven))
    return Root;
  for (auto [Index, Member] : enumerate(Root))
    if (IsGiven(Member))
      Member = Index == 0 ? *find_if_not(Fields, IsGiven) : Root[Index - 1];
  return Root;
}

bool computeTogether(MutableArrayRef<Interleaving> Stores) {
  auto Roots = map_to_vector<2>(
      Stores, [](const Interleaving &Own) { return withStandIns(Own.Fields); });
  IRBuilder<> B(Stores.front().Before);
  Merger Tree(B, Roots);
  if (!all_equal(map_range(Roots,
                           [](const Tuple &Root) {
                             return std::pair(Root.size(),
                                              Root.front()->getType());
                           })) ||
      !Tree.isWorthwhile())
    return false;
  for (auto [Own, Root] : zip_equal(Stores, Roots)) {
    B.SetInsertPoint(Own.Before);
    Own.InOrder = Tree.putBack(Root, Own.Fields);
  }
  return true;
}

} // namespace

bool isWholeRecord(const Access &Where, const DataLayout &DL) {
  return Where.recordSize(DL) ==
         popcount(Where.Fields) * DL.getTypeStoreSize(Where.Element);
}

Access inMemoryOrder(IRBuilderBase &B, const Access &Where) {
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  unsigned Units =
      Where.recordSize(DL).value() / DL.getTypeStoreSize(Where.Element);
  unsigned First = Where.firstDim();
  Access Result = Where;
  Result.Fields = 0;
  Result.Whole[Where.Whole.rank() - 1] = 1;
  Result.Whole[First] =
      (Where.Whole[First] - 1) * Units + bit_width(Where.Fields);
  Affine &Form = Result.Form.value();
  Form.Rows = {};
  Form.Bases.truncate(1);
  Form.Strides[First] = B.getInt64(DL.getTypeStoreSize(Where.Element));
  for (Prefix &Limit : Result.Prefixes)
    if (Limit.Dim == First) {
      Limit.Count =
          B.CreateNUWMul(B.CreateBinaryIntrinsic(Intrinsic::umin, Limit.Count,
                                                 B.getInt64(Limit.Extent)),
                         B.getInt64(Units));
      Limit.Extent *= Units;
    }
  if (contains(Where.BitsAlong, First))
    Result.Bits = B.CreateShuffleVector(
        Where.Bits, createReplicatedMask(Units, widthOf(Where.Bits)));
  return Result;
}

void computeInPlace(MutableArrayRef<Interleaving> Stores) {
  sort(Stores, [](const Interleaving &X, const Interleaving &Y) {
    return X.Before->comesBefore(Y.Before);
  });
  if (Stores.size() == 1 || !computeTogether(Stores))
    for (Interleaving &Own : Stores)
      computeTogether(Own);
}

} // namespace lanewise::block
