#include "block/transforms/contract/Condenser.h"

#include "block/transforms/contract/Bytes.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

using Kind = Product::Kind;

/// Keeps the order of both parts, and returns the size of the first.
template <typename T>
size_t moveToFront(SmallVector<T> &All, const auto &Belongs) {
  auto Front = filter_to_vector(All, Belongs);
  erase_if(All, Belongs);
  All.insert(All.begin(), Front.begin(), Front.end());
  return Front.size();
}

/// Neighbours in the source tend to be so in memory, where one load serves two.
void putInSourceOrder(SmallVector<Product> &All) {
  MutableArrayRef<Product> Pairs(All.data(),
                                 moveToFront(All, [](const Product &P) {
                                   return isa_and_present<Instruction>(P.Right);
                                 }));
  auto PlaceOf = [](const Product &P) { return cast<Instruction>(P.Right); };
  if (all_equal(map_range(
          Pairs, [&](const Product &P) { return PlaceOf(P)->getParent(); })))
    sort(Pairs, [&](const Product &X, const Product &Y) {
      return PlaceOf(X)->comesBefore(PlaceOf(Y));
    });
}

class Condenser : SumPlan {
public:
  using SumPlan::SumPlan;

  SmallVector<std::pair<Instruction *, Value *>> run();

private:
  SmallVector<unsigned> picksOf(unsigned Each, unsigned Part) const;
  View scaleOf(IRBuilderBase &B, ArrayRef<Value *> Stacked) const;
  View factorOf(IRBuilderBase &B, ArrayRef<Value *> Stacked, Value *Condition,
                Type *Narrow, ArrayRef<unsigned> Picks) const;
  BytePair bytesOf(IRBuilderBase &B, ArrayRef<Product> Stacked,
                   unsigned Part) const;
  Value *addPlain(IRBuilderBase &B, Value *Sum, Value *V) const;
  Value *addWords(IRBuilderBase &B, Value *Sum, StringRef Function,
                  Type *Narrow, Value *Left, Value *Right,
                  Value *Condition) const;
  Value *addBatch(IRBuilderBase &B, Value *Sum, ArrayRef<Product> Batch,
                  Type *Ty) const;
  Value *addIntegers(IRBuilderBase &B, Value *V, bool IsRoot) const;
  Value *addReals(IRBuilderBase &B, Value *V, bool IsRoot) const;
  Value *twinOf(IRBuilderBase &B, Value *V, bool IsRoot) const {
    return V->getType()->isFPOrFPVectorTy() ? addReals(B, V, IsRoot)
                                            : addIntegers(B, V, IsRoot);
  }
  Value *total(IRBuilderBase &B, Instruction &Old, Value *Sum) const;

  /// The new form of each partial sum that is shared.
  DenseMap<Value *, Value *> Twins;
};

/// \p Each old lanes for each new one. All the parts together have every lane.
SmallVector<unsigned> Condenser::picksOf(unsigned Each, unsigned Part) const {
  unsigned Length = Span / Ratio * Each;
  return map_to_vector(seq(Whole.size() / Stack * Each), [&](unsigned Lane) {
    return Order[Lane / Length * Span + Part * Length + Lane % Length];
  });
}

SmallVector<LaneRef> lanesOf(ArrayRef<Value *> Stacked,
                             ArrayRef<unsigned> Picks) {
  SmallVector<LaneRef> Lanes;
  for (Value *V : Stacked)
    for (unsigned Lane : Picks)
      Lanes.push_back({.Source = V, .Lane = static_cast<int>(Lane)});
  return Lanes;
}

View Condenser::scaleOf(IRBuilderBase &B, ArrayRef<Value *> Stacked) const {
  return Lanes.pick(B, lanesOf(Stacked, picksOf(1, 0)), Whole);
}

/// Those lanes of each of \p Stacked as \p Narrow ones, with 0 where \p
/// Condition fails.
View Condenser::factorOf(IRBuilderBase &B, ArrayRef<Value *> Stacked,
                         Value *Condition, Type *Narrow,
                         ArrayRef<unsigned> Picks) const {
  Shape Fine = Whole;
  Fine[0] *= Picks.size() * Stack / Whole.size();
  View Result = Lanes.pick(B, lanesOf(Stacked, Picks), Fine);
  if (Value *Inner = nullptr;
      match(Result.Lanes, m_ZExtOrSExt(m_Value(Inner))) &&
      Inner->getType()->getScalarType() == Narrow)
    Result.Lanes = Inner;
  Type *Ty = typeOf(Result.Own, Narrow);
  if (Narrow->isIntegerTy())
    Result.Lanes = B.CreateSExtOrTrunc(Result.Lanes, Ty);
  if (!Condition)
    return Result;
  Value *All = Result.in(B, Fine);
  return {.Lanes = B.CreateSelect(
              shuffleLanes(B, lanesOf(Condition, Picks), B.getInt1Ty()), All,
              Constant::getNullValue(All->getType())),
          .Own = Fine};
}

BytePair Condenser::bytesOf(IRBuilderBase &B, ArrayRef<Product> Stacked,
                            unsigned Part) const {
  const Product &P = Stacked.front();
  auto Factor = [&](Value *Product::*Side, ArrayRef<unsigned> Picks,
                    unsigned Dropped) {
    Value *Condition = Side == &Product::Right && isa<Constant>(P.Right)
                           ? nullptr
                           : P.Condition;
    auto Values =
        map_to_vector(Stacked, [&](const Product &Own) { return Own.*Side; });
    View Bytes = factorOf(B, Values, Condition, B.getInt8Ty(), Picks);
    ConstantRange Range = rangeOf(Stacked, Side);
    if (Dropped != 0)
      Bytes.Lanes = Range.isAllNonNegative()
                        ? B.CreateLShr(Bytes.Lanes, Dropped)
                        : B.CreateAShr(Bytes.Lanes, Dropped);
    Range = Range.ashr(APInt(32, Dropped));
    return ByteFactor(
        Bytes, Condition ? Range.unionWith(APInt(32, 0), ConstantRange::Signed)
                         : Range);
  };
  if (!InTiles) {
    SmallVector<unsigned> Picks = picksOf(4, Part);
    ByteFactor Left = Factor(&Product::Left, Picks, P.Dropped);
    return {.Left = Left, .Right = Factor(&Product::Right, Picks, 0)};
  }
  // The second row of a tile is that of its third lane.
  auto PicksOf = [&](unsigned Second) {
    return map_to_vector(seq(4 * Whole.size()), [&](unsigned Byte) {
      return Order[(Byte / 16 * 4 + Byte / TileDepth % 2 * Second) * TileDepth +
                   Byte % TileDepth];
    });
  };
  bool LeftHasRows =
      all_of(seq<unsigned>(Order.size()),
             [&](unsigned At) {
               return Lanes.areEqual(P.Left, Order[At],
                                     Order[At & ~TileDepth]) &&
                      Lanes.areEqual(P.Right, Order[At],
                                     Order[At & ~(2 * TileDepth)]);
             }) &&
      (Known[P.Left].isAllNonNegative() ||
       Known[P.Right].getMinSignedBits() <= 8);
  ByteFactor Rows =
      Factor(LeftHasRows ? &Product::Left : &Product::Right, PicksOf(2), 0);
  return {.Left = Rows,
          .Right = Factor(LeftHasRows ? &Product::Right : &Product::Left,
                          PicksOf(1), 0)};
}

Value *plus(IRBuilderBase &B, Value *Sum, Value *More) {
  if (!Sum)
    return More;
  return More->getType()->isFPOrFPVectorTy() ? B.CreateFAdd(Sum, More)
                                             : B.CreateAdd(Sum, More);
}

Value *Condenser::addPlain(IRBuilderBase &B, Value *Sum, Value *V) const {
  if (isShared(V))
    return plus(B, Sum, Twins.lookup(V));
  SmallVector<Value *, 2> Padded(Stack, nothingAdded(V->getType()));
  Padded.front() = V;
  for (unsigned Part : seq(Ratio))
    Sum = plus(B, Sum,
               shuffleLanes(B, lanesOf(Padded, picksOf(1, Part)),
                            V->getType()->getScalarType()));
  return Sum;
}

/// By a contraction that has nothing to choose.
Value *Condenser::addWords(IRBuilderBase &B, Value *Sum, StringRef Function,
                           Type *Narrow, Value *Left, Value *Right,
                           Value *Condition) const {
  unsigned Each = 32 / Narrow->getScalarSizeInBits();
  Type *Ty =
      typeOf(Whole, Narrow->isIntegerTy() ? B.getInt32Ty() : B.getFloatTy());
  for (unsigned Part : seq(Ratio / Each)) {
    SmallVector<Value *, 3> Operands{Sum ? Sum : nothingAdded(Ty)};
    for (Value *Factor : {Left, Right})
      Operands.push_back(asWords(B, factorOf(B, Factor, Condition, Narrow,
                                             picksOf(Each, Part)))
                             .in(B, Whole));
    Sum = Op{.Is = Opcode::Contract,
             .Whole = Whole,
             .Loose = Function != "shorts",
             .Function = Function}
              .create(B, Ty, Operands);
  }
  return Sum;
}

/// Products of one kind that go with each other. \p Sum has the type \p Ty.
Value *Condenser::addBatch(IRBuilderBase &B, Value *Sum,
                           ArrayRef<Product> Batch, Type *Ty) const {
  Product Like = Batch.front();
  // Two that are stacked may each have their own.
  auto Stacked = [&](Value *Scale) {
    SmallVector<Value *, 2> All(Stack, Scale);
    if (!Batch.back().goesWith(Batch.front()))
      All.back() = Batch.back().Scales.front();
    return All;
  };
  SmallVector<BytePair> Pairs;
  if (Like.Is == Kind::Bytes)
    for (size_t First = 0; First < Batch.size(); First += Stack)
      for (unsigned Part : seq(InTiles ? 1 : Ratio / 4))
        Pairs.push_back(bytesOf(B, Batch.slice(First, Stack), Part));
  ByteSum Bytes(B, Machine, Whole, /*Loose=*/Span / Ratio % 4 == 0, Pairs);
  Value *Scale = nullptr;
  if (!Pairs.empty() && Like.Scales.size() == 1 && Like.Shift == 0 &&
      Ty->isIntOrIntVectorTy(32) &&
      all_of(Stacked(Like.Scales[0]),
             [&](Value *V) { return Known[V].getMinSignedBits() <= 16; }) &&
      Bytes.takesScale())
    Scale = asWords(B, factorOf(B, Stacked(Like.Scales.pop_back_val()), nullptr,
                                B.getInt16Ty(), picksOf(2, 0)))
                .in(B, Whole);

  bool AddsToSum = Like.goesWith({.Left = nullptr}) &&
                   (Like.Is == Kind::Plain || Ty->isIntOrIntVectorTy(32));
  Value *Own = AddsToSum ? std::exchange(Sum, nullptr) : nullptr;
  if (InTiles)
    for (const BytePair &Pair : Pairs)
      Own = addTiles(B, Own, Whole, Pair);
  else if (!Pairs.empty())
    Own = Bytes.add(Own, Scale);
  for (const Product &P : Batch)
    if (P.Is == Kind::Plain)
      Own = addPlain(B, Own,
                     P.Condition ? B.CreateSelect(P.Condition, P.Left,
                                                  Constant::getNullValue(
                                                      P.Left->getType()))
                                 : P.Left);
    else if (P.Is == Kind::Shorts)
      Own = addWords(B, Own, "shorts", B.getInt16Ty(), P.Left, P.Right,
                     P.Condition);
    else if (P.Is == Kind::Distance)
      Own = addWords(B, Own, "distances", B.getInt8Ty(), P.Left, P.Right,
                     P.Condition);
  return plus(B, Sum,
              applyScales(B, B.CreateSExt(Own, Ty), Like, [&](Value *V) {
                return scaleOf(B, Stacked(V)).in(B, Whole);
              }));
}

Value *Condenser::addIntegers(IRBuilderBase &B, Value *V, bool IsRoot) const {
  Type *Ty = typeOf(Whole, V->getType()->getScalarType());
  SmallVector<Product> Rest = productsOf(V, IsRoot);
  if (Stack > 1)
    putInSourceOrder(Rest);
  moveToFront(Rest, [&](const Product &P) {
    return isShared(P.Left) || (Stack > 1 && P.Is == Kind::Plain);
  });
  Value *Sum = nullptr;
  while (!Rest.empty()) {
    size_t Alike = moveToFront(Rest, [Like = Rest.front()](const Product &P) {
      return P.Is == Like.Is && P.goesWith(Like);
    });
    // Each is added in 32 bits.
    size_t Count = std::min<size_t>(Alike, std::max(1U, (1U << 14) / Ratio));
    if (Rest.front().Is == Kind::Bytes && Count % Stack != 0)
      Count = Count == 1 ? Stack : Count - 1;
    Sum = addBatch(B, Sum, ArrayRef(Rest).take_front(Count), Ty);
    Rest.erase(Rest.begin(), Rest.begin() + Count);
  }
  return Sum ? Sum : Constant::getNullValue(Ty);
}

Value *Condenser::addReals(IRBuilderBase &B, Value *V, bool IsRoot) const {
  SmallVector<RealTerm> Terms;
  readReals(V, {}, IsRoot, Terms);
  // What the loop carries is added last, so that it waits for one step only.
  bool HasPairs = any_of(
      Terms, [](const RealTerm &T) { return T.Is == RealTerm::Kind::Pairs; });
  moveToFront(Terms, [&](const RealTerm &T) {
    return isShared(T.Core[0]) == (HasPairs || Terms.size() == 2);
  });
  FastMathFlags Fuses;
  Fuses.setAllowContract();
  B.setFastMathFlags(Fuses);
  Value *Sum = nullptr;
  for (const RealTerm &T : Terms) {
    bool AddsToSum =
        T.Scales.empty() && !T.IsNegated && T.Is != RealTerm::Kind::Integers;
    Value *Own = AddsToSum ? std::exchange(Sum, nullptr) : nullptr;
    if (T.Is == RealTerm::Kind::Integers) {
      Own = B.CreateSIToFP(addIntegers(B, T.Core[0], /*IsRoot=*/false),
                           typeOf(Whole, B.getFloatTy()));
    } else if (T.Is == RealTerm::Kind::Pairs) {
      Type *Short = T.Core[0]->getType()->getScalarType();
      Own = addWords(B, Own, Short->isHalfTy() ? "halves" : "bfloats", Short,
                     T.Core[0], T.Core[1], T.Condition);
    } else {
      Value *Term =
          T.Core.size() == 1 ? T.Core[0] : B.CreateFMul(T.Core[0], T.Core[1]);
      if (T.Condition)
        Term = B.CreateSelect(T.Condition, Term,
                              ConstantFP::getNegativeZero(Term->getType()));
      Own = addPlain(B, Own, Term);
    }
    // Scales are multiplied with each other in the few lanes that they have.
    std::optional<View> Scale;
    for (Value *Factor : T.Scales) {
      View Next = scaleOf(B, SmallVector<Value *, 2>(Stack, Factor));
      Shape Both = Scale ? Scale->Own | Next.Own : Next.Own;
      Scale = {.Lanes = Scale
                            ? B.CreateFMul(Scale->in(B, Both), Next.in(B, Both))
                            : Next.Lanes,
               .Own = Both};
    }
    if (Scale)
      Own = B.CreateFMul(Own, Scale->in(B, Whole));
    Sum = plus(B, Sum, T.IsNegated ? B.CreateFNeg(Own) : Own);
  }
  return Sum;
}

/// \p Old again, of the condensed \p Sum.
Value *Condenser::total(IRBuilderBase &B, Instruction &Old, Value *Sum) const {
  Op Own = Op::of(&Old).value();
  if (InTiles) {
    SmallVector<int> Places(Whole.size());
    for (unsigned Lane : seq(Whole.size()))
      Places[Own.Whole.without(Own.Along).flatIndex(
          Own.Whole.coordOf(Order[Lane * Ratio]))] = static_cast<int>(Lane);
    return B.CreateShuffleVector(Sum, Places);
  }
  if (Whole[0] == 1)
    return Sum;
  Own.Whole = Whole;
  Own.Along = 1;
  CallInst *New = Own.create(B, Old.getType(), Sum);
  New->copyIRFlags(&Old);
  return New;
}

SmallVector<std::pair<Instruction *, Value *>> Condenser::run() {
  if (!choose())
    return {};
  SmallVector<std::pair<Instruction *, Value *>> Totals;
  for (Instruction *I : Members) {
    IRBuilder<> B(I);
    Value *Twin = nullptr;
    if (isTotal(*I))
      Totals.emplace_back(
          I, total(B, *I, twinOf(B, I->getOperand(0), /*IsRoot=*/false)));
    else if (isa<PHINode>(I))
      Twin = B.CreatePHI(typeOf(Whole, I->getType()->getScalarType()),
                         I->getNumOperands());
    else if (isShared(I))
      Twin = twinOf(B, I, /*IsRoot=*/true);
    if (Twin)
      Twins[I] = Twin;
  }
  for (Instruction *I : make_filter_range(Members, IsaPred<PHINode>)) {
    auto *New = cast<PHINode>(Twins.lookup(I));
    for (auto [Incoming, From] :
         zip(I->operands(), cast<PHINode>(I)->blocks())) {
      IRBuilder<> B(From->getTerminator());
      New->addIncoming(is_contained(New->blocks(), From)
                           ? New->getIncomingValueForBlock(From)
                           : twinOf(B, Incoming, /*IsRoot=*/false),
                       From);
    }
  }
  return Totals;
}

} // namespace

SmallVector<std::pair<Instruction *, Value *>>
condense(ArrayRef<Instruction *> Members, const Ranges &Known, Views &Lanes,
         const Target &Machine) {
  return Condenser(Members, Known, Lanes, Machine).run();
}

} // namespace lanewise::block
