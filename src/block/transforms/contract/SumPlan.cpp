#include "block/transforms/contract/SumPlan.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

using Kind = Product::Kind;

/// The fewest lanes that a sum is left with.
static constexpr unsigned FewestLanes = 4;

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

ConstantRange SumPlan::rangeOf(ArrayRef<Product> Some,
                               Value *Product::*Side) const {
  ConstantRange Range = ConstantRange::getEmpty(32);
  for (const Product &P : Some)
    Range =
        Range.unionWith(Known[P.*Side].sextOrTrunc(32), ConstantRange::Signed);
  return Range;
}

bool SumPlan::findOrder() {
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
bool SumPlan::isEven(Value *V, unsigned Count) const {
  return all_of(seq<unsigned>(Order.size()), [&](unsigned At) {
    return Lanes.areEqual(V, Order[At], Order[At - At % Count]);
  });
}

SmallVector<Product> SumPlan::productsOf(Value *V, bool IsRoot) const {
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

void SumPlan::readFactors(SmallVector<Value *, 2> Factors, RealTerm Around,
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
    // An infinite scale must not reach the lanes that a condition keeps it
    // from.
    if (Row % 4 == 0 && !Around.Condition && isEven(Factors[Side], 4)) {
      Around.Scales.push_back(Factors[Side]);
      readReals(Factors[1 - Side], Around, /*IsRoot=*/false, Found);
      return;
    }
  Around.Core = Factors;
  Found.push_back(Around);
}

void SumPlan::readReals(Value *V, RealTerm Around, bool IsRoot,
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
void SumPlan::survey(Value *V, bool IsRoot) {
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
  // To add a number and take it away again is a way to round.
  Refuses |= count_if(Terms, [&](const RealTerm &T) {
               return T.Is == RealTerm::Kind::Plain && !isShared(T.Core[0]);
             }) > 1;
  for (const RealTerm &T : Terms) {
    Note(T.Scales);
    if (T.Is == RealTerm::Kind::Pairs) {
      Ratio = std::max(Ratio, 2U);
      HasPairs = true;
    }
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
bool SumPlan::chooseTiles() {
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
           (Known[Rows].isAllNonNegative() ||
            Known[Columns].getMinSignedBits() <= 8);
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

bool SumPlan::chooseShape() {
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
  if (Refuses || Ratio == 1 || Order.size() / Ratio < FewestLanes ||
      (HasPairs && Span / Ratio % 4 != 0))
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

void SumPlan::chooseStack() {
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

bool SumPlan::choose() {
  for (Instruction *I : Members)
    if (!isTotal(*I) &&
        (isa<PHINode>(I) || !I->hasOneUse() || isa<PHINode>(I->user_back()) ||
         I->user_back()->getParent() != I->getParent()))
      Shared.insert(I);
  return findOrder() && chooseShape();
}

} // namespace lanewise::block
