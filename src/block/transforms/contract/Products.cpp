#include "block/transforms/contract/Products.h"

#include "block/ir/Op.h"
#include "support/Vectors.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

using Kind = Product::Kind;

constexpr unsigned MaxDepth = 256;
/// So many products of bytes, in each of so many lanes, add up within 32 bits.
constexpr uint64_t MaxTerms = 1 << 14;

unsigned trailingZerosOf(const Value *V) {
  while (isBroadcast(V) || (isa<SExtInst, ZExtInst>(V) &&
                            isBroadcast(cast<User>(V)->getOperand(0))))
    V = cast<User>(V)->getOperand(0);
  const auto *I = dyn_cast<Instruction>(V);
  return I ? computeKnownBits(I, I->getDataLayout()).countMinTrailingZeros()
           : 0;
}

class Reading {
public:
  Reading(const ProductReader &Rules, const BasicBlock *Home, unsigned SumBits)
      : Rules(Rules), Known(Rules.Known), Home(Home), SumBits(SumBits) {}

  /// \p Around has what is to be applied to \p V.
  void add(Value *V, const Product &Around, unsigned Depth);
  bool addParts(Value *V, Product Around, unsigned Depth);

  SmallVector<Product> Found;

private:
  bool isOwn(Value *V) const {
    auto *I = dyn_cast<Instruction>(V);
    return I && I->hasOneUse() && I->getParent() == Home &&
           !Rules.StaysWhole(I);
  }
  Kind kindOf(Value *Left, Value *Right) const;
  bool addPair(Value *Left, Value *Right, Product Around);
  bool addDistance(Value *V, Product Around);
  bool addProduct(Value *V, Product Around, unsigned Depth);
  bool addShifted(Value *V, unsigned Shift, Product Around, unsigned Depth);
  Value *behindExtension(Value *V) const;

  const ProductReader &Rules;
  const Ranges &Known;
  const BasicBlock *Home;
  unsigned SumBits;
};

Kind Reading::kindOf(Value *Left, Value *Right) const {
  ConstantRange X = Known[Left];
  ConstantRange Y = Known[Right];
  if (std::max(Fit(X).Bits, Fit(Y).Bits) <= 8 && Rules.MostLanes % 4 == 0)
    return Kind::Bytes;
  // The sum of two products may wrap round in 32 bits.
  if (Rules.Machine.addsPairsOf(16) && SumBits == 32 &&
      Rules.MostLanes % 2 == 0 &&
      std::max(X.getMinSignedBits(), Y.getMinSignedBits()) <= 16)
    return Kind::Shorts;
  return Kind::Plain;
}

bool Reading::addPair(Value *Left, Value *Right, Product Around) {
  Around.Is = kindOf(Left, Right);
  if (Around.Is == Kind::Plain)
    return false;
  // Alike products are to have alike factors on each side.
  auto Rank = [&](Value *V) {
    return std::tuple(trailingZerosOf(V), !isa<Constant>(V),
                      -magnitudeOf(Known[V]));
  };
  if (Rank(Right) > Rank(Left))
    std::swap(Left, Right);
  // Small bytes spare an instruction that adds only two products in a short.
  const Target &Machine = Rules.Machine;
  if (Around.Is == Kind::Bytes && Machine.addsPairsOf(8) &&
      !Known[Left].isSingleElement() &&
      !Machine.addsByteProducts(Machine.byteRegisterBits(), /*Mixed=*/true)) {
    Around.Dropped = std::min(7U, trailingZerosOf(Left));
    unsigned Cancelled = std::min(Around.Shift, Around.Dropped);
    Around.Shift -= Cancelled;
    if (Around.Shift == 0)
      Around.Times <<= Around.Dropped - Cancelled;
  }
  Around.Left = Left;
  Around.Right = Right;
  Found.push_back(Around);
  return true;
}

/// A byte is its distance from 0.
bool Reading::addDistance(Value *V, Product Around) {
  auto IsByte = [&](Value *Some) {
    return Known[Some].isAllNonNegative() && Known[Some].getActiveBits() <= 8;
  };
  if (!Rules.Machine.addsDistances() || Rules.MostLanes % 16 != 0 ||
      !Around.Scales.empty() || !IsByte(V))
    return false;
  if (!match(V, m_Intrinsic<Intrinsic::abs>(
                    m_Sub(m_Value(Around.Left), m_Value(Around.Right)))) ||
      !IsByte(Around.Left) || !IsByte(Around.Right)) {
    Around.Left = V;
    Around.Right = Constant::getNullValue(V->getType());
  }
  Around.Is = Kind::Distance;
  Found.push_back(Around);
  return true;
}

/// An extension of a product that has not wrapped round hides nothing.
Value *Reading::behindExtension(Value *V) const {
  Value *Inner = nullptr;
  Value *X = nullptr;
  Value *Y = nullptr;
  if (!match(V, m_ZExtOrSExt(m_Value(Inner))) ||
      !(isa<SExtInst>(V) || Known[Inner].isAllNonNegative()))
    return V;
  if (match(Inner, m_Mul(m_Value(X), m_Value(Y))))
    return magnitudeOf(Known[X]) * magnitudeOf(Known[Y]) <=
                   static_cast<double>(maxIntN(elementBits(Inner)))
               ? Inner
               : V;
  return elementBits(Inner) >= 32 ? Inner : V;
}

bool Reading::addProduct(Value *V, Product Around, unsigned Depth) {
  SmallVector<Value *, 4> Factors(cast<User>(V)->operand_values());
  // A product in narrower lanes has been checked as one of two factors.
  for (unsigned Index = 0;
       elementBits(V) == SumBits && Index < Factors.size();) {
    Value *Inner = behindExtension(Factors[Index]);
    Value *X = nullptr;
    Value *Y = nullptr;
    if (elementBits(Factors[Index]) != SumBits || !isOwn(Factors[Index]) ||
        Rules.IsScale(Factors[Index]) || Fit(Known[Inner]).Bits <= 8 ||
        !match(Inner, m_Mul(m_Value(X), m_Value(Y))) ||
        (Inner != Factors[Index] && (Rules.IsScale(X) || Rules.IsScale(Y)))) {
      ++Index;
      continue;
    }
    Factors[Index] = X;
    Factors.push_back(Y);
  }
  auto Scales = filter_to_vector(Factors, Rules.IsScale);
  erase_if(Factors, Rules.IsScale);
  if (Factors.size() == 1 &&
      !match(Factors[0], m_AddLike(m_Value(), m_Value()))) {
    auto *Partner = find_if(Scales, [&](Value *Scale) {
      return kindOf(Factors[0], Scale) == Kind::Bytes;
    });
    if (Partner != Scales.end() || Scales.size() == 1) {
      Partner = Partner == Scales.end() ? Scales.begin() : Partner;
      if (kindOf(Factors[0], *Partner) != Kind::Plain) {
        Factors.push_back(*Partner);
        Scales.erase(Partner);
      }
    }
  }
  // The scale of an inactive lane may be poison.
  if (!Scales.empty() &&
      (Around.Condition || Around.Shift != 0 || elementBits(V) != SumBits))
    return false;
  append_range(Around.Scales, Scales);
  if (Factors.size() == 2)
    return addPair(Factors[0], Factors[1], Around);
  if (Factors.size() != 1 || elementBits(Factors[0]) != SumBits)
    return false;
  size_t Before = Found.size();
  add(Factors[0], Around, Depth + 1);
  if (any_of(drop_begin(Found, Before),
             [](const Product &P) { return P.Is != Kind::Plain; }))
    return true;
  Found.truncate(Before);
  return false;
}

/// The shift can wait if each product is a multiple of what it divides by.
bool Reading::addShifted(Value *V, unsigned Shift, Product Around,
                         unsigned Depth) {
  size_t Before = Found.size();
  if (Around.Shift != 0 || !isOwn(V))
    return false;
  Around.Shift = Shift;
  add(V, Around, Depth + 1);
  if ((Found.size() - Before) * Rules.MostLanes <= MaxTerms &&
      all_of(drop_begin(Found, Before), [&](const Product &P) {
        return P.Is == Kind::Bytes &&
               trailingZerosOf(P.Left) + trailingZerosOf(P.Right) >= Shift;
      }))
    return true;
  Found.truncate(Before);
  return false;
}

bool Reading::addParts(Value *V, Product Around, unsigned Depth) {
  Value *X = nullptr;
  Value *Y = nullptr;
  uint64_t Amount = 0;
  bool Subtracts = match(V, m_Sub(m_Value(X), m_Value(Y)));
  if (Subtracts || match(V, m_AddLike(m_Value(X), m_Value(Y)))) {
    add(X, Around, Depth + 1);
    Around.Times = Subtracts ? -Around.Times : Around.Times;
    add(Y, Around, Depth + 1);
    return true;
  }
  if (!Around.Condition &&
      match(V, m_Select(m_Value(X), m_Value(Y), m_Zero())) &&
      X->getType()->isVectorTy() && Known.hasNarrowSource(Y)) {
    Around.Condition = X;
    add(Y, Around, Depth + 1);
    return true;
  }
  if (!match(V, m_Shift(m_Value(X), m_ConstantInt(Amount))) ||
      Amount >= SumBits || Fit(Known[V]).Bits <= 8 || !Known.hasNarrowSource(V))
    return false;
  if (isa<AShrOperator>(V))
    return addShifted(X, Amount, Around, Depth);
  if (isa<LShrOperator>(V) || Around.Shift != 0)
    return false;
  Around.Times <<= Amount;
  add(X, Around, Depth + 1);
  return true;
}

void Reading::add(Value *V, const Product &Around, unsigned Depth) {
  if (match(V, m_Zero()) ||
      (Depth < MaxDepth && isOwn(V) && addParts(V, Around, Depth)))
    return;
  if (!Rules.StaysWhole(V) && Depth < MaxDepth) {
    Value *Core = behindExtension(V);
    bool IsNarrow = Known.hasNarrowSource(Core);
    if ((IsNarrow && addDistance(Core, Around)) ||
        (match(Core, m_Mul(m_Value(), m_Value())) &&
         Known.sourceOf(Core) != 0 && addProduct(Core, Around, Depth)) ||
        (IsNarrow &&
         addPair(Core, ConstantInt::get(Core->getType(), 1), Around)))
      return;
  }
  Found.emplace_back(Around).Left = V;
}

} // namespace

SmallVector<Product> ProductReader::read(Instruction &Sum) const {
  Reading Own(*this, Sum.getParent(), elementBits(&Sum));
  Own.addParts(&Sum, {.Left = nullptr}, 0);
  return Own.Found;
}

SmallVector<Product> ProductReader::read(Value *Term) const {
  auto *I = dyn_cast<Instruction>(Term);
  // Work must not be drawn into the block of its user, which may be a loop.
  bool IsAtHand = I && I->hasOneUser() && !isa<PHINode>(I->user_back()) &&
                  I->user_back()->getParent() == I->getParent();
  Reading Own(*this, IsAtHand ? I->getParent() : nullptr, elementBits(Term));
  Own.add(Term, {.Left = nullptr}, 0);
  return Own.Found;
}

Value *applyScales(IRBuilderBase &B, Value *Sum, const Product &Like,
                   function_ref<Value *(Value *)> ScaleOf) {
  if (Like.Shift != 0)
    Sum = B.CreateAShr(Sum, Like.Shift, "", /*isExact=*/true);
  for (Value *Scale : Like.Scales)
    Sum = B.CreateMul(Sum, ScaleOf(Scale));
  APInt Times = APInt(64, Like.Times).trunc(elementBits(Sum));
  return Times.isOne()
             ? Sum
             : B.CreateMul(Sum, ConstantInt::get(Sum->getType(), Times));
}

double magnitudeOf(const ConstantRange &Range) {
  return Range.isEmptySet()
             ? 0
             : std::max(-Range.getSignedMin().signedRoundToDouble(),
                        Range.getSignedMax().signedRoundToDouble());
}

} // namespace lanewise::block
