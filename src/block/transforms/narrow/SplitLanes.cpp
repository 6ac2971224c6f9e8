#include "block/transforms/narrow/SplitLanes.h"

#include "block/transforms/InPlace.h"
#include "block/transforms/narrow/Neighbours.h"
#include "block/transforms/narrow/WideRegion.h"
#include "support/Hoist.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

class Splitter {
public:
  Splitter(const WideRegion &Whole, unsigned Bits, const Ranges &Known,
           ScalarEvolution &SE, const Target &Machine)
      : Whole(Whole), Bits(Bits), Known(Known), SE(SE), Machine(Machine),
        B(SE.getContext(), Whole.Best, Bits, Machine.byteRegisterBits()) {}

  bool isWorthwhile() const;
  /// Adds what takes the place of each value that is used outside.
  void rewrite(SmallVectorImpl<std::pair<Instruction *, Value *>> &New);

private:
  bool isShiftedToFit(Value *Wide) const;
  bool isToBePacked(Instruction &Wide) const;
  void shareNeighbours();
  Halves widen(Instruction &Source);
  Halves split(Value *V);
  Halves repeat(Instruction &I);
  Halves multiplyHigh(Instruction &I);
  Halves splitSum(Instruction &Sum);
  Value *narrowFactor(Value *Factor, int64_t Times);
  Halves invariantWeight(const Product &Own);
  void addPair(Halves &Total, const PairedSum::Pair &Both);
  Halves addUp(ArrayRef<Term> Terms, Type *Ty);
  Halves splitPairs(Instruction &Sum, const PairedSum &Own);
  Value *clamp(Value *Wide, Overflow Beyond);
  Value *narrow(Instruction &Result);

  const WideRegion &Whole;
  unsigned Bits;
  const Ranges &Known;
  ScalarEvolution &SE;
  const Target &Machine;
  HalfBuilder B;
  DenseMap<Value *, Halves> Done;
  /// The halves of a load are made once, so that sums can see what they share.
  DenseMap<std::pair<Value *, unsigned>, Halves> Widened;
};

/// Whether \p Wide is a shift to the right whose result would fit a narrow lane
/// if it kept the sign, as it did before LLVM saw that no one reads that.
bool Splitter::isShiftedToFit(Value *Wide) const {
  Value *X = nullptr;
  uint64_t Amount = 0;
  return elementBits(Wide) == 2 * Bits &&
         match(Wide, m_Shr(m_Value(X), m_ConstantInt(Amount))) &&
         Amount <= Bits && Known[X].getMinSignedBits() <= Bits + Amount;
}

/// Whether \p Wide is best narrowed by an instruction that clamps, if it fits.
bool Splitter::isToBePacked(Instruction &Wide) const {
  unsigned WideBits = elementBits(&Wide) * widthOf(&Wide);
  if (!Machine.packsWithinParts() || elementBits(&Wide) != 2 * Bits ||
      !has_single_bit(WideBits) || WideBits < NarrowestRegister ||
      isHighProduct(Wide, Known))
    return false;
  switch (Whole.Best) {
  case Order::InOrder:
    return Machine.permutedRegisters(Bits) < 2;
  case Order::EvenAndOdd:
    return isa<MinMaxIntrinsic>(Wide);
  case Order::LowAndHigh:
    return true;
  }
  llvm_unreachable("no such order");
}

bool Splitter::isWorthwhile() const {
  auto NeedsItsSign = [&](const Instruction *Result) {
    auto *Wide = cast<Instruction>(Result->getOperand(0));
    return isShiftedToFit(Wide) && isToBePacked(*Wide);
  };
  return Whole.Best != Order::InOrder ||
         any_of(make_second_range(Whole.Sums),
                [](const PairedSum &Own) { return !Own.Pairs.empty(); }) ||
         (Bits > 8 && any_of(Whole.Results, NeedsItsSign));
}

Halves Splitter::widen(Instruction &Source) {
  auto *Narrow = dyn_cast<Instruction>(Source.getOperand(0));
  bool IsLoad =
      Narrow && Narrow->mayReadFromMemory() && !Narrow->isTerminator();
  IRBuilderBase::InsertPointGuard Guard(B);
  B.SetInsertPoint(IsLoad ? Narrow->getNextNode() : &Source);
  Halves &Parts = Widened[{IsLoad ? Narrow : &Source, Source.getOpcode()}];
  if (Parts.empty())
    Parts = B.widen(Source.getOperand(0), isa<SExtInst>(Source));
  return Parts;
}

/// In a stencil, the even lanes at p are the odd ones at p - 1, and the odd
/// lanes are the even ones at p + 1. That saves loading from p.
void Splitter::shareNeighbours() {
  SmallPtrSet<Instruction *, 8> Kept;
  for (Instruction *Middle : Whole.Sources) {
    auto *Load = dyn_cast<Instruction>(Middle->getOperand(0));
    auto Neighbour = [&](int Distance) -> Instruction * {
      for (Instruction *Other : Whole.Sources)
        if (Value *Beside = Other->getOperand(0);
            Other->isSameOperationAs(Middle) && !Done.contains(Other) &&
            distanceBetween(Load, Beside, SE) == Distance &&
            canHoist(cast<User>(Beside)->getOperand(0), *Load))
          return Other;
      return nullptr;
    };
    if (!Load || elementBits(Middle) != 2 * Bits || Kept.contains(Middle))
      continue;
    std::array Sides{Neighbour(-1), Neighbour(1)};
    if (is_contained(Sides, nullptr))
      continue;
    Halves Parts;
    for (auto [Odd, Side] : enumerate(Sides)) {
      Kept.insert(Side);
      auto *Beside = cast<Instruction>(Side->getOperand(0));
      hoist(Beside->getOperand(0), *Load, *Load);
      if (Load->comesBefore(Beside)) {
        Beside->moveBefore(Load->getIterator());
        Widened.erase({Beside, Side->getOpcode()});
      }
      Parts.push_back(widen(*Side)[!Odd]);
    }
    Done[Middle] = Parts;
  }
}

Halves Splitter::repeat(Instruction &I) {
  auto In = map_to_vector<3>(inputsOf(I), [&](Value *V) { return split(V); });
  Type *Ty = FixedVectorType::get(I.getType()->getScalarType(),
                                  widthOf(&I) / B.count());
  return map_to_vector<2>(seq(B.count()), [&](unsigned Half) {
    return repeatOn(
        B, I, map_to_vector<3>(In, [&](const Halves &Of) { return Of[Half]; }),
        Ty);
  });
}

/// Empty unless \p I is the top of a product of shorts. InstCombine would merge
/// its shift with the next, and hide it from the back end.
Halves Splitter::multiplyHigh(Instruction &I) {
  Value *X = nullptr;
  Value *Y = nullptr;
  uint64_t Shift = 0;
  if (B.count() == 1 ||
      !match(&I, m_LShr(m_Mul(m_Value(X), m_Value(Y)), m_ConstantInt(Shift))) ||
      elementBits(&I) < 32 || Shift < 16 ||
      Known[X].unionWith(Known[Y]).getActiveBits() > 16)
    return {};
  Op High{.Is = Opcode::MultiplyHigh, .Whole = Shape(widthOf(&I) / 2)};
  Type *Shorts = typeOf(High.Whole, B.getInt16Ty());
  Halves Parts = split(X);
  for (auto [Part, Other] : zip_equal(Parts, split(Y))) {
    Value *Top = High.create(
        B, Shorts, {B.CreateTrunc(Part, Shorts), B.CreateTrunc(Other, Shorts)});
    Part = B.CreateLShr(B.CreateZExt(Top, Part->getType()), Shift - 16);
  }
  return Parts;
}

/// Adds the terms that both halves have only once.
Halves Splitter::splitSum(Instruction &Sum) {
  std::array<SmallVector<Value *>, 2> Terms;
  for (Term Next : termsOf(Sum, [&](Value *V) {
         return !match(V, m_Add(m_Value(), m_Value()));
       }))
    for (auto [List, Half] : zip_equal(Terms, split(Next.Of)))
      List.push_back(Half);
  auto Add = [&](Value *&Total, Value *Term) {
    Total = Total ? B.CreateAdd(Total, Term) : Term;
  };
  Value *Shared = nullptr;
  Halves Result(2);
  for (Value *Term : Terms[0]) {
    auto *Twin = find(Terms[1], Term);
    Add(Twin == Terms[1].end() ? Result[0] : Shared, Term);
    if (Twin != Terms[1].end())
      Terms[1].erase(Twin);
  }
  for (Value *Term : Terms[1])
    Add(Result[1], Term);
  if (Shared)
    for (Value *&Half : Result)
      Add(Half, Shared);
  return Result;
}

/// \p Factor, which may be null, times \p Times, in narrow lanes.
Value *Splitter::narrowFactor(Value *Factor, int64_t Times) {
  Type *Ty = Whole.Operations.front()->getType()->getWithNewBitWidth(Bits);
  Constant *Fixed = ConstantInt::getSigned(Ty, Times, /*ImplicitTrunc=*/true);
  if (!Factor)
    return Fixed;
  if (extendsFrom(Factor, Bits))
    Factor = B.CreateIntCast(cast<User>(Factor)->getOperand(0), Ty,
                             isa<SExtInst>(Factor));
  Factor = B.CreateTrunc(Factor, Ty);
  return Times == 1 ? Factor : B.CreateMul(Factor, Fixed);
}

/// In wide lanes.
Halves Splitter::invariantWeight(const Product &Own) {
  Constant *Times = ConstantInt::getSigned(Own.Data->getType(), Own.Times);
  if (!Own.Weight)
    return B.divide(Times);
  return map_to_vector<2>(B.divide(Own.Weight), [&](Value *Half) {
    return B.CreateMul(Half,
                       ConstantInt::getSigned(Half->getType(), Own.Times));
  });
}

void Splitter::addPair(Halves &Total, const PairedSum::Pair &Both) {
  const auto &[Low, High, AreNeighbours, Records] = Both;
  Halves Data{narrowFactor(Low.Data, 1), narrowFactor(High.Data, 1)};
  if (Records) {
    IRBuilder<> At(Records);
    Value *Words = inMemoryOrder(At, Access::of(*Records).value()).create(At);
    Data = B.divide(asIntegers(B, Words, 2 * Bits));
  } else if (AreNeighbours && Whole.Best == Order::EvenAndOdd) {
    for (Value *&Half : Data)
      Half = asIntegers(B, Half, 2 * Bits);
  } else {
    Data = B.zip(Data[0], Data[1]);
  }

  Halves Weights;
  if (Both.hasDataWeights()) {
    Value *First = narrowFactor(Low.Weight, Low.Times);
    Weights = B.zip(First, narrowFactor(High.Weight, High.Times));
  } else {
    // Put like this, both halves can share one register.
    Weights = invariantWeight(Low);
    for (auto [Half, Other] : zip_equal(Weights, invariantWeight(High))) {
      Half = B.CreateAnd(Half, maxUIntN(Bits));
      Half = B.CreateOr(Half, B.CreateShl(Other, Bits));
    }
  }
  uint64_t Flipped = (uint64_t{Low.IsLowered} << (Bits - 1)) |
                     (uint64_t{High.IsLowered} << (2 * Bits - 1));
  Op Pairs{.Is = Opcode::Contract,
           .Whole = Shape(widthOf(Total[0])),
           .Function = Bits == 8 ? "byte_pairs" : "shorts"};
  for (auto [Sum, X, Y] : zip_equal(Total, Data, Weights))
    Sum = Pairs.create(B, Sum->getType(),
                       {Sum, Flipped ? B.CreateXor(X, Flipped) : X, Y});
}

/// Terms with the same factor are multiplied once.
Halves Splitter::addUp(ArrayRef<Term> Terms, Type *Ty) {
  SmallMapVector<int64_t, Halves, 4> ByFactor;
  for (auto [Of, Times] : Terms) {
    Halves Parts = split(Of);
    if (auto [Entry, IsNew] = ByFactor.try_emplace(Times, Parts); !IsNew)
      for (auto [Sum, Part] : zip_equal(Entry->second, Parts))
        Sum = B.CreateAdd(Sum, Part);
  }
  Halves Total = B.divide(Constant::getNullValue(Ty));
  for (const auto &[Times, Parts] : ByFactor)
    for (auto [Sum, Part] : zip_equal(Total, Parts))
      Sum = B.CreateAdd(Sum, B.CreateMul(Part, ConstantInt::getSigned(
                                                   Part->getType(), Times)));
  return Total;
}

Halves Splitter::splitPairs(Instruction &Sum, const PairedSum &Own) {
  SmallVector<PairedSum::Pair, 4> Pairs = Own.Pairs;
  SmallVector<Term, 4> Rest = Own.Rest;
  if (const std::optional<Product> &Odd = Own.Odd;
      Odd && Whole.Best == Order::LowAndHigh)
    Pairs.push_back(
        {.Low = *Odd,
         .High = {
             .Whole = {}, .Data = Odd->Data, .Weight = nullptr, .Times = 0}});
  else if (Odd)
    Rest.push_back(Odd->Whole);
  Halves Total = addUp(Rest, Sum.getType());
  for (const PairedSum::Pair &Both : Pairs)
    for (const Product &Next : {Both.Low, Both.High})
      if (Next.IsLowered)
        for (auto [Half, Weight] : zip_equal(Total, invariantWeight(Next)))
          Half = B.CreateAdd(Half, B.CreateShl(Weight, Bits - 1));
  for (const PairedSum::Pair &Both : Pairs)
    addPair(Total, Both);
  return Total;
}

/// Requires: the builder is at a user of \p V.
Halves Splitter::split(Value *V) {
  if (!V->getType()->isVectorTy())
    return Halves(B.count(), V);
  if (auto Found = Done.find(V); Found != Done.end())
    return Found->second;
  auto *I = dyn_cast<Instruction>(V);
  if (!Whole.Operations.contains(I) &&
      (!Whole.Sources.contains(I) || B.count() == 1))
    return B.divide(V);

  IRBuilderBase::InsertPointGuard Guard(B);
  B.SetInsertPoint(I);
  Halves Parts;
  if (Whole.Sources.contains(I))
    Parts = map_to_vector<2>(widen(*I), [&](Value *Half) {
      return B.CreateIntCast(
          Half, Half->getType()->getWithNewBitWidth(elementBits(I)),
          isa<SExtInst>(I));
    });
  else if (const auto *Own = Whole.Sums.find(I);
           Own != Whole.Sums.end() &&
           (!Own->second.Pairs.empty() || Whole.Best == Order::LowAndHigh))
    Parts = splitPairs(*I, Own->second);
  else if (I->getOpcode() == Instruction::Add && B.count() == 2 &&
           elementBits(I) <= MaxSumBits)
    Parts = splitSum(*I);
  else if ((Parts = multiplyHigh(*I)).empty())
    Parts = repeat(*I);
  return Done[V] = Parts;
}

/// A clamp goes through a minimum or a maximum, which is then half the work.
Value *Splitter::clamp(Value *Wide, Overflow Beyond) {
  bool Signed = Beyond == Overflow::ClampsSigned;
  auto *Extreme = dyn_cast<MinMaxIntrinsic>(Wide);
  if (const APInt *Limit = nullptr;
      Extreme && Extreme->hasOneUse() &&
      match(Extreme->getRHS(), m_APInt(Limit)) &&
      (Extreme->isSigned() || (Known[Extreme->getLHS()].isAllNonNegative() &&
                               Limit->isNonNegative()))) {
    Value *Narrow = clamp(Extreme->getLHS(), Beyond);
    APInt Bound =
        Signed
            ? Limit->truncSSat(Bits)
            : APIntOps::smax(*Limit, APInt::getZero(2 * Bits)).truncUSat(Bits);
    Intrinsic::ID Min = Signed ? Intrinsic::smin : Intrinsic::umin;
    return B.CreateBinaryIntrinsic(
        Extreme->isMin() ? Min : getInverseMinMaxIntrinsic(Min), Narrow,
        ConstantInt::get(Narrow->getType(), Bound));
  }
  return B.narrow(split(Wide), Beyond);
}

Value *Splitter::narrow(Instruction &Result) {
  B.SetInsertPoint(&Result);
  Value *Wide = Result.getOperand(0);
  bool Packs = isToBePacked(*cast<Instruction>(Wide));
  const ConstantRange &Range = Known[Wide];
  Value *Narrow = nullptr;
  if (Packs && Range.getActiveBits() <= Bits && elementBits(&Result) == Bits) {
    Narrow = clamp(Wide, Overflow::ClampsUnsigned);
  } else if (Packs && Range.getMinSignedBits() <= Bits) {
    Narrow = clamp(Wide, Overflow::ClampsSigned);
  } else if (Packs && isShiftedToFit(Wide)) {
    auto &Shift = *cast<Instruction>(Wide);
    Halves Parts = split(Shift.getOperand(0));
    for (auto [Part, Amount] : zip_equal(Parts, split(Shift.getOperand(1))))
      Part = B.CreateAShr(Part, Amount);
    Narrow = B.narrow(Parts, Overflow::ClampsSigned);
  } else {
    Narrow = B.narrow(
        map_to_vector<2>(split(Wide),
                         [&](Value *Half) {
                           return B.CreateZExtOrTrunc(
                               Half,
                               Half->getType()->getWithNewBitWidth(2 * Bits));
                         }),
        Overflow::Wraps);
  }
  return B.CreateTrunc(Narrow, Result.getType());
}

void Splitter::rewrite(
    SmallVectorImpl<std::pair<Instruction *, Value *>> &New) {
  if (Whole.Best == Order::EvenAndOdd && Whole.Sums.empty())
    shareNeighbours();
  for (Instruction *Result : Whole.Results)
    New.emplace_back(Result, narrow(*Result));
  for (Instruction *Own : Whole.Leaving) {
    B.SetInsertPoint(Own);
    New.emplace_back(Own, B.merge(split(Own)));
  }
}

} // namespace

bool splitLanes(Function &F, unsigned Bits, FunctionAnalysisManager &AM,
                const Target &Machine) {
  if (!(Machine.addsPairsOf(Bits) ||
        (Bits == 8 && Machine.prefersEvenAndOdd())) ||
      none_of(instructions(F), [&](const Instruction &I) {
        return I.getType()->isVectorTy() && extendsFrom(&I, Bits);
      }))
    return false;
  Ranges Known(F);
  auto &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
  SmallVector<std::pair<Instruction *, Value *>> New;
  for (const WideRegion &Whole : findWideRegions(F, Bits, Known, SE, Machine))
    if (Splitter Lanes(Whole, Bits, Known, SE, Machine); Lanes.isWorthwhile())
      Lanes.rewrite(New);
  for (auto [Old, Replacement] : New)
    Old->replaceAllUsesWith(Replacement);
  return !New.empty();
}

} // namespace lanewise::block
