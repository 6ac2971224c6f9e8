#include "block/transforms/contract/Condenser.h"

#include "block/transforms/contract/Bytes.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

using Kind = Product::Kind;

/// The fewest lanes that a sum is left with.
constexpr unsigned FewestLanes = 4;
/// The products that go into each lane of a tile.
constexpr unsigned TileDepth = 8;

/// One term of a sum of floats: `±Core * Scales`.
struct RealTerm {
  enum class Kind : uint8_t { Plain, Integers, Pairs };

  Kind Is = Kind::Plain;
  /// Its factors, the integers that are converted, or two short reals.
  SmallVector<Value *, 2> Core = {};
  SmallVector<Value *, 2> Scales = {};
  Value *Condition = nullptr;
  bool IsNegated = false;
};

/// Keeps the order of both parts, and returns the size of the first.
template <typename T> size_t moveToFront(SmallVector<T> &All, auto Belongs) {
  auto Front = filter_to_vector(All, Belongs);
  erase_if(All, Belongs);
  All.insert(All.begin(), Front.begin(), Front.end());
  return Front.size();
}

class Condenser {
public:
  Condenser(ArrayRef<Instruction *> Members, const Ranges &Known, Views &Lanes,
            const Target &Machine)
      : Members(Members), Known(Known), Lanes(Lanes), Machine(Machine) {}

  SmallVector<std::pair<Instruction *, Value *>> run();

private:
  bool findOrder();
  bool isEven(Value *V, unsigned Count) const;
  /// Whether \p V is a partial sum that gets a twin, and is no mere part of
  /// one.
  bool isShared(Value *V) const { return Twins.contains(V); }
  SmallVector<Product> productsOf(Value *V, bool IsRoot) const;
  void readReals(Value *V, RealTerm Around, bool IsRoot,
                 SmallVectorImpl<RealTerm> &Found) const;
  void readFactors(SmallVector<Value *, 2> Factors, RealTerm Around,
                   SmallVectorImpl<RealTerm> &Found) const;
  void survey(Value *V, bool IsRoot);
  bool chooseShape();
  bool chooseTiles();
  void chooseStack();

  View scaleOf(IRBuilderBase &B, ArrayRef<Value *> Stacked) const;
  View factorOf(IRBuilderBase &B, ArrayRef<Value *> Stacked, Value *Condition,
                Type *Narrow, ArrayRef<unsigned> Picks) const;
  ConstantRange rangeOf(ArrayRef<Product> Some, Value *Product::*Side) const {
    ConstantRange Range = ConstantRange::getEmpty(32);
    for (const Product &P : Some)
      Range = Range.unionWith(Known[P.*Side].sextOrTrunc(32),
                              ConstantRange::Signed);
    return Range;
  }
  SmallVector<unsigned> picksOf(unsigned Each, unsigned Part) const;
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

  ArrayRef<Instruction *> Members;
  const Ranges &Known;
  Views &Lanes;
  const Target &Machine;
  DenseMap<Value *, Value *> Twins;

  /// The old lanes, row after row. A total adds up each row.
  SmallVector<unsigned> Order;
  unsigned Row = 0;
  /// The extents that the totals keep, from dimension 1 on.
  Shape Kept;
  /// Within so many lanes of a row, every scale is the same.
  unsigned Span = 0;
  /// How many old lanes a new one stands for, and the shape of the new.
  unsigned Ratio = 1;
  Shape Whole;
  bool InTiles = false;
  /// So many terms lie side by side, where one alone would not fill a register.
  unsigned Stack = 1;

  SmallVector<Product> Surveyed;
  /// Divides the number of products in each sum. It is 1 unless all are alike.
  unsigned Together = 0;
  /// The greatest magnitude of an integer that is converted to a float.
  double Converted = 0;
};

bool Condenser::findOrder() {
  auto Totals =
      make_filter_range(Members, [](Instruction *I) { return isTotal(*I); });
  if (Totals.empty())
    return false;
  Op Own = Op::of(*Totals.begin()).value();
  Shape Across = Own.Whole.only(Own.Along);
  Shape Results = Own.Whole.without(Own.Along);
  if (std::cmp_greater(popcount(Results.dims()), MaxRank - 2) ||
      any_of(Totals, [&](Instruction *I) {
        Op Other = Op::of(I).value();
        return Other.Whole != Own.Whole || Other.Along != Own.Along;
      }))
    return false;
  for (auto [Index, Dim] : enumerate(dimsIn(Results.dims())))
    Kept[Index + 1] = Results[Dim];
  Span = Row = Across.size();
  Order.resize(Own.Whole.size());
  for (unsigned Flat : seq(Own.Whole.size())) {
    Coord At = Own.Whole.coordOf(Flat);
    Order[Results.flatIndex(At) * Row + Across.flatIndex(At)] = Flat;
  }
  // Ragged rows are padded in registers, and narrow lanes differently from
  // words.
  return Row % 2 == 0 && (Kept.isScalar() || has_single_bit(Row));
}

/// Whether \p V is the same in each run of \p Count lanes.
bool Condenser::isEven(Value *V, unsigned Count) const {
  return all_of(seq<unsigned>(Order.size()), [&](unsigned At) {
    return Lanes.areEqual(V, Order[At], Order[At - At % Count]);
  });
}

SmallVector<Product> Condenser::productsOf(Value *V, bool IsRoot) const {
  auto IsScale = [&](Value *Factor) {
    return isEven(Factor, Row % 4 == 0 ? 4 : 2);
  };
  auto IsShared = [&](Value *Part) { return isShared(Part); };
  ProductReader Reader{.Known = Known,
                       .Machine = Machine,
                       .IsScale = IsScale,
                       .StaysWhole = IsShared,
                       .MostLanes = Span};
  return IsRoot ? Reader.read(*cast<Instruction>(V)) : Reader.read(V);
}

void Condenser::readFactors(SmallVector<Value *, 2> Factors, RealTerm Around,
                            SmallVectorImpl<RealTerm> &Found) const {
  Value *X = nullptr;
  Value *Y = nullptr;
  if (match(Factors[0], m_FPExt(m_Value(X))) &&
      match(Factors[1], m_FPExt(m_Value(Y))) && X->getType() == Y->getType() &&
      Machine.addsRealPairs(X->getType()->getScalarType()) &&
      (X->getType()->getScalarType()->isHalfTy() ||
       all_of(Members, [](Instruction *I) {
         return isa<PHINode, SelectInst>(I) || I->hasApproxFunc();
       }))) {
    Around.Is = RealTerm::Kind::Pairs;
    Around.Core = {X, Y};
    Found.push_back(Around);
    return;
  }
  for (unsigned Side : {0, 1})
    if (Row % 4 == 0 && isEven(Factors[Side], 4)) {
      Around.Scales.push_back(Factors[Side]);
      readReals(Factors[1 - Side], Around, /*IsRoot=*/false, Found);
      return;
    }
  Around.Core = Factors;
  Found.push_back(Around);
}

void Condenser::readReals(Value *V, RealTerm Around, bool IsRoot,
                          SmallVectorImpl<RealTerm> &Found) const {
  constexpr size_t MaxTerms = 256;
  Value *X = nullptr;
  Value *Y = nullptr;
  Value *Z = nullptr;
  auto Read = [&](Value *Part, bool Negates = false) {
    RealTerm Inner = Around;
    Inner.IsNegated ^= Negates;
    readReals(Part, Inner, /*IsRoot=*/false, Found);
  };
  auto *I = dyn_cast<Instruction>(V);
  bool IsOwn =
      IsRoot || (I && !isShared(I) && I->hasOneUse() &&
                 Found.size() < MaxTerms && !isa<PHINode>(I->user_back()) &&
                 I->user_back()->getParent() == I->getParent());
  Instruction *Update =
      IsOwn && !Around.Condition ? maskedUpdateOf(V) : nullptr;
  if (Update) {
    Read(I->getOperand(2));
    Around.Condition = I->getOperand(0);
    if (isa<IntrinsicInst>(Update))
      readFactors({Update->getOperand(0), Update->getOperand(1)}, Around,
                  Found);
    else
      Read(Update->getOperand(Update->getOperand(0) == I->getOperand(2)));
  } else if (IsOwn && (match(V, m_FAdd(m_Value(X), m_Value(Y))) ||
                       match(V, m_FSub(m_Value(X), m_Value(Y))))) {
    Read(X);
    Read(Y, I->getOpcode() == Instruction::FSub);
  } else if (IsOwn && match(V, m_Intrinsic<Intrinsic::fmuladd>(
                                   m_Value(X), m_Value(Y), m_Value(Z)))) {
    Read(Z);
    readFactors({X, Y}, Around, Found);
  } else if (IsOwn && match(V, m_FNeg(m_Value(X)))) {
    Read(X, /*Negates=*/true);
  } else if (IsOwn && match(V, m_FMul(m_Value(X), m_Value(Y)))) {
    readFactors({X, Y}, Around, Found);
  } else if (IsOwn && !Around.Condition &&
             I->getOperand(0)->getType()->isIntOrIntVectorTy(32) &&
             (isa<SIToFPInst>(I) ||
              (isa<UIToFPInst>(I) &&
               Known[I->getOperand(0)].isAllNonNegative())) &&
             magnitudeOf(Known[I->getOperand(0)]) * 4 < INT32_MAX) {
    Around.Is = RealTerm::Kind::Integers;
    Around.Core = {I->getOperand(0)};
    Found.push_back(Around);
  } else {
    Around.Core = {V};
    Found.push_back(Around);
  }
}

/// Finds the narrow terms of \p V, and how far its scales reach.
void Condenser::survey(Value *V, bool IsRoot) {
  auto Note = [&](ArrayRef<Value *> Scales) {
    for (Value *Scale : Scales)
      while (!isEven(Scale, Span))
        Span = has_single_bit(Span) ? Span / 2 : Span & -Span;
  };
  if (V->getType()->isIntOrIntVectorTy()) {
    size_t Before = Surveyed.size();
    for (const Product &P : productsOf(V, IsRoot)) {
      Note(P.Scales);
      Ratio = std::max(Ratio, P.ratio());
      if (P.Is != Kind::Plain || (!isShared(P.Left) && !isa<Constant>(P.Left)))
        Surveyed.push_back(P);
    }
    Together = std::gcd(Together, Surveyed.size() - Before);
    return;
  }
  SmallVector<RealTerm> Terms;
  readReals(V, {}, IsRoot, Terms);
  for (const RealTerm &T : Terms) {
    Note(T.Scales);
    if (T.Is == RealTerm::Kind::Pairs)
      Ratio = std::max(Ratio, 2U);
    if (T.Is != RealTerm::Kind::Integers) {
      Together = isShared(T.Core[0]) || isa<Constant>(T.Core[0]) ? Together : 1;
      continue;
    }
    Converted = std::max(Converted, magnitudeOf(Known[T.Core[0]]));
    survey(T.Core[0], /*IsRoot=*/false);
  }
}

/// Puts the results in squares of two by two, if each term is a product of rows
/// and columns that are eight bytes deep.
bool Condenser::chooseTiles() {
  if (!Machine.addsByteTiles() || Row != TileDepth || Span != Row ||
      Converted != 0 || Kept[1] % 2 != 0 || Kept[2] % 2 != 0 ||
      Surveyed.empty())
    return false;
  auto Repeats = [&](Value *V, unsigned Step) {
    return all_of(seq<unsigned>(Order.size()), [&](unsigned At) {
      return Lanes.areEqual(V, Order[At], Order[At - At / Step % 2 * Step]);
    });
  };
  auto IsProduct = [&](Value *Rows, Value *Columns) {
    return Repeats(Rows, Row) && Repeats(Columns, Row * Kept[1]) &&
           !(Fit(Known[Rows]).Signed && Known[Columns].getMinSignedBits() > 8);
  };
  if (!all_of(Surveyed, [&](const Product &P) {
        return P.Is == Kind::Bytes && !P.Condition &&
               (IsProduct(P.Left, P.Right) || IsProduct(P.Right, P.Left));
      }))
    return false;
  Whole = Kept;
  Whole[0] = 4;
  Whole[1] /= 2;
  Whole[2] /= 2;
  SmallVector<unsigned> Tiled;
  for (unsigned Flat : seq(Whole.size())) {
    Coord At = Whole.coordOf(Flat);
    At[1] = 2 * At[1] + At[0] % 2;
    At[2] = 2 * At[2] + At[0] / 2;
    append_range(Tiled, ArrayRef(Order).slice(Kept.flatIndex(At) * Row, Row));
  }
  Order = std::move(Tiled);
  Ratio = Row;
  return InTiles = true;
}

bool Condenser::chooseShape() {
  // What the terms are depends on the span, which their scales may shorten.
  for (unsigned Before = 0; std::exchange(Before, Span) != Span;) {
    Surveyed.clear();
    Together = 0;
    Ratio = 1;
    for (Instruction *I : Members)
      if (isTotal(*I))
        survey(I->getOperand(0), /*IsRoot=*/false);
      else if (isa<PHINode>(I))
        for (Value *Incoming : I->operand_values())
          survey(Incoming, /*IsRoot=*/false);
      else if (isShared(I))
        survey(I, /*IsRoot=*/true);
  }
  if (Ratio == 1 || Order.size() / Ratio < FewestLanes)
    return false;
  if (chooseTiles())
    return true;
  // Other terms would have to be shuffled to fit a short row.
  auto IsPlain = [](const Product &P) { return P.Is == Kind::Plain; };
  if (Span / Ratio < FewestLanes &&
      2 * count_if(Surveyed, IsPlain) > std::ssize(Surveyed))
    return false;
  // Each register that is left has to be converted and scaled.
  unsigned InRegister = Machine.byteRegisterBits() / 32;
  while (Converted != 0 && Span % (2 * Ratio * InRegister) == 0 &&
         2 * Ratio * Converted < INT32_MAX)
    Ratio *= 2;
  Whole = Kept;
  chooseStack();
  Whole[0] = Row / Ratio * Stack;
  return true;
}

void Condenser::chooseStack() {
  if (!Kept.isScalar() || Ratio != 4 || !has_single_bit(Row) ||
      any_of(Surveyed,
             [&](const Product &P) {
               const Product &Like = Surveyed.front();
               return P.Is != Kind::Bytes || P.Condition ||
                      P.Times != Like.Times || P.Shift != Like.Shift ||
                      P.Scales.size() != Like.Scales.size() ||
                      P.Scales.size() > 1 ||
                      (P.Scales != Like.Scales &&
                       getSplatValue(P.Scales.front())) ||
                      P.Dropped != Like.Dropped ||
                      P.Left->getType() != Like.Left->getType() ||
                      P.Right->getType() != Like.Right->getType();
             }) ||
      Fit(rangeOf(Surveyed, &Product::Left)).Bits > 8 ||
      Fit(rangeOf(Surveyed, &Product::Right)).Bits > 8)
    return;
  // More than two would cost more to put together than they save.
  if (Together != 0 && Together % 2 == 0 &&
      2 * 8 * Row <= Machine.byteRegisterBits())
    Stack = 2;
}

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
      !(Fit(Known[P.Left]).Signed && Known[P.Right].getMinSignedBits() > 8);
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
             .Loose = Function == "distances" ||
                      (!Narrow->isIntegerTy() && Span % 8 == 0),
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
  if (!findOrder())
    return {};
  for (Instruction *I : Members)
    if (!isTotal(*I) &&
        (isa<PHINode>(I) || !I->hasOneUse() || isa<PHINode>(I->user_back()) ||
         I->user_back()->getParent() != I->getParent()))
      Twins[I] = nullptr;
  if (!chooseShape())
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

/// Not a count of lanes, which the bits of its mask give sooner.
bool isTotal(const Instruction &I) {
  std::optional<Op> Own = Op::of(&I);
  if (!Own || Own->Is != Opcode::Reduce)
    return false;
  if (Own->Function == "fadd")
    return I.getType()->getScalarType()->isFloatTy() &&
           (Own->Loose != 0 || I.hasAllowReassoc());
  const Value *Mask = nullptr;
  return Own->Function == "add" && is_contained({32U, 64U}, elementBits(&I)) &&
         !(match(I.getOperand(0), m_ZExt(m_Value(Mask))) &&
           elementBits(Mask) == 1);
}

Instruction *maskedUpdateOf(Value *V) {
  Instruction *Update = nullptr;
  Value *Condition = nullptr;
  Value *Sum = nullptr;
  return match(V, m_Select(m_Value(Condition), m_OneUse(m_Instruction(Update)),
                           m_Value(Sum))) &&
                 Condition->getType()->isVectorTy() &&
                 match(Update,
                       m_CombineOr(m_c_FAdd(m_Specific(Sum), m_Value()),
                                   m_Intrinsic<Intrinsic::fmuladd>(
                                       m_Value(), m_Value(), m_Specific(Sum))))
             ? Update
             : nullptr;
}

SmallVector<std::pair<Instruction *, Value *>>
condense(ArrayRef<Instruction *> Members, const Ranges &Known, Views &Lanes,
         const Target &Machine) {
  return Condenser(Members, Known, Lanes, Machine).run();
}

} // namespace lanewise::block
