#include "block/transforms/EvenOdd.h"

#include "block/ir/Access.h"
#include "block/transforms/Ranges.h"
#include "support/Hoist.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

constexpr unsigned MaxOperations = 512;

/// The even lanes, and the odd.
using Halves = std::array<Value *, 2>;

bool isWidenedBytes(const Value *V) {
  return isa<ZExtInst, SExtInst>(V) &&
         elementBits(cast<CastInst>(V)->getOperand(0)) == 8;
}

/// Whether each odd lane repeats the one before it.
bool comesInPairs(Value *V) {
  match(V, m_Not(m_Value(V)));
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(V);
  return Shuffle && all_of(seq(widthOf(V) / 2), [&](unsigned Pair) {
           return Shuffle->getMaskValue(2 * Pair) ==
                  Shuffle->getMaskValue(2 * Pair + 1);
         });
}

/// The load whose bytes \p Source widens to shorts, if they are side by side in
/// rows of even length and have no mask.
Instruction *plainLoadOf(Instruction *Source) {
  auto *Load = dyn_cast<Instruction>(Source->getOperand(0));
  std::optional<Access> Where = Load ? Access::of(*Load) : std::nullopt;
  return Where && elementBits(Source) == 16 && !Where->isMasked() &&
                 Where->Form && !Where->Form->Guard &&
                 Where->Form->Rows.isScalar() &&
                 Where->Form->constantStride(Where->firstDim()) == 1 &&
                 Where->Whole[Where->firstDim()] % 2 == 0
             ? Load
             : nullptr;
}

/// Wide operations that are connected to each other, and the casts at its
/// edges.
struct Region {
  SetVector<Instruction *> Operations;
  SetVector<Instruction *> Sources;
  SetVector<Instruction *> Results;
};

class Splitter {
public:
  Splitter(Function &F, ScalarEvolution &SE) : Known(F), SE(SE) {}

  /// The region that \p Result ends, if it is self-contained.
  std::optional<Region> regionOf(Instruction &Result) const;
  void rewrite(const Region &Whole);

private:
  void shareNeighbours(const Region &Whole);
  Value *widen(Value *Bytes, bool Odd, bool Signed, Instruction &Before);
  Halves split(Value *V, Instruction &User);
  Halves splitSum(Instruction &Sum);
  Value *highProduct(Instruction &I, bool Odd);

  Ranges Known;
  ScalarEvolution &SE;
  DenseMap<Value *, Halves> Done;
  /// For bytes, their even and odd lanes as unsigned and then as signed.
  DenseMap<Instruction *, std::array<Value *, 4>> Widened;
};

std::optional<Region> Splitter::regionOf(Instruction &Result) const {
  Region Found;
  auto Add = [&](Value *V) {
    if (Known.sourceOf(V) == 0)
      return true;
    auto *I = dyn_cast<Instruction>(V);
    if (I && isWidenedBytes(I)) {
      Found.Sources.insert(I);
      return true;
    }
    if (!I || !Known.hasNarrowSource(I) || elementBits(I) == 8 ||
        !(isa<BinaryOperator, ZExtInst, SExtInst, TruncInst, SelectInst,
              ICmpInst, MinMaxIntrinsic>(I) ||
          match(I, m_Intrinsic<Intrinsic::abs>())))
      return false;
    Found.Operations.insert(I);
    return Found.Operations.size() <= MaxOperations;
  };
  if (!Add(Result.getOperand(0)))
    return std::nullopt;
  for (unsigned Next = 0; Next < Found.Operations.size(); ++Next) {
    Instruction *I = Found.Operations[Next];
    if (!all_of(I->operand_values(), Add))
      return std::nullopt;
    for (User *U : I->users())
      if (isa<TruncInst>(U) && elementBits(U) == 8)
        Found.Results.insert(cast<Instruction>(U));
      else if (!U->getType()->isVectorTy() || Known.sourceOf(U) == 0 || !Add(U))
        return std::nullopt;
  }
  return Found;
}

/// The back end has one instruction for narrowing with saturation, and for some
/// functions of two bytes such as their mean.
bool isWorthSplitting(const Region &Whole) {
  auto Halves = [](Instruction *I) {
    return match(I, m_LShr(m_Value(), m_One()));
  };
  auto Adds = [](Instruction *I) { return I->getOpcode() == Instruction::Add; };
  // Each mean takes two sums.
  size_t InMeans = count_if(Whole.Operations, Halves);
  if (3 * InMeans >= Whole.Operations.size() &&
      all_of(Whole.Operations,
             [&](Instruction *I) { return Halves(I) || Adds(I); }))
    return false;
  return none_of(Whole.Results,
                 [](Instruction *I) {
                   return isa<MinMaxIntrinsic>(I->getOperand(0));
                 }) &&
         (Whole.Sources.size() > 2 ||
          any_of(Whole.Operations, [](Instruction *I) {
            return I->getOpcode() == Instruction::Mul;
          }));
}

Value *Splitter::widen(Value *Bytes, bool Odd, bool Signed,
                       Instruction &Before) {
  // The halves of a load are made once, so that sums can see what they share.
  auto *Load = dyn_cast<Instruction>(Bytes);
  if (Load && !isa<LoadInst>(Load) && !Access::of(*Load))
    Load = nullptr;
  Value *&Result = Widened[Load ? Load : &Before][Odd + 2 * Signed];
  if (Result)
    return Result;
  IRBuilder<> B(Load ? Load->getNextNode() : &Before);
  // A lane that is poison must not spoil its neighbour.
  Value *Pairs = asIntegers(B, B.CreateFreeze(Bytes), 16);
  if (Odd && !comesInPairs(Bytes))
    return Result = Signed ? B.CreateAShr(Pairs, 8) : B.CreateLShr(Pairs, 8);
  return Result = Signed ? B.CreateAShr(B.CreateShl(Pairs, 8), 8)
                         : B.CreateAnd(Pairs, 0xFF);
}

/// In a stencil, the even lanes at p are the odd ones at p - 1, and the odd
/// lanes are the even ones at p + 1. That saves loading from p.
void Splitter::shareNeighbours(const Region &Whole) {
  SmallPtrSet<Instruction *, 8> Kept;
  for (Instruction *Middle : make_filter_range(Whole.Sources, plainLoadOf)) {
    Instruction *Load = plainLoadOf(Middle);
    auto Neighbour = [&](int Distance) -> Instruction * {
      for (Instruction *Other : make_filter_range(Whole.Sources, plainLoadOf)) {
        Instruction *First = Load;
        Instruction *Last = plainLoadOf(Other);
        if (Other->getOpcode() != Middle->getOpcode() || Done.contains(Other) ||
            Last->getParent() != First->getParent() ||
            !equal(drop_begin(First->operand_values()),
                   drop_begin(Last->operand_values())) ||
            SE.computeConstantDifference(SE.getSCEV(Last->getOperand(0)),
                                         SE.getSCEV(First->getOperand(0))) !=
                APInt(64, Distance, true))
          continue;
        if (Last->comesBefore(First))
          std::swap(First, Last);
        if (none_of(make_range(First->getIterator(), Last->getIterator()),
                    [](Instruction &I) { return I.mayHaveSideEffects(); }) &&
            canHoist(plainLoadOf(Other)->getOperand(0), *Load))
          return Other;
      }
      return nullptr;
    };
    std::array Sides{Neighbour(-1), Neighbour(1)};
    if (Kept.contains(Middle) || is_contained(Sides, nullptr))
      continue;
    for (auto [Odd, Side] : enumerate(Sides)) {
      Kept.insert(Side);
      Instruction *Beside = plainLoadOf(Side);
      hoist(Beside->getOperand(0), *Load, *Load);
      if (Load->comesBefore(Beside)) {
        Beside->moveBefore(Load->getIterator());
        Widened.erase(Beside);
      }
      Done[Middle][Odd] = widen(Beside, !Odd, isa<SExtInst>(Side), *Middle);
    }
  }
}

/// One half of \p I, if that is the top of a product of shorts. InstCombine
/// would merge its shift with the next, and hide it from the back end.
Value *Splitter::highProduct(Instruction &I, bool Odd) {
  Value *X = nullptr;
  Value *Y = nullptr;
  uint64_t Shift = 0;
  if (!match(&I, m_LShr(m_Mul(m_Value(X), m_Value(Y)), m_ConstantInt(Shift))) ||
      elementBits(&I) < 32 || Shift < 16 ||
      Known[X].unionWith(Known[Y]).getActiveBits() > 16)
    return nullptr;
  IRBuilder<> B(&I);
  unsigned Count = widthOf(&I) / 2;
  auto Shorts = [&](Value *Factor) {
    return B.CreateTrunc(split(Factor, I)[Odd],
                         FixedVectorType::get(B.getInt16Ty(), Count));
  };
  Value *Left = Shorts(X);
  Value *High = Op{.Is = Opcode::MultiplyHigh, .Whole = Shape(Count)}.create(
      B, Left->getType(), {Left, Shorts(Y)});
  Type *Ty = High->getType()->getWithNewBitWidth(elementBits(&I));
  return B.CreateLShr(B.CreateZExt(High, Ty), Shift - 16);
}

/// Adds the terms that both halves have only once.
Halves Splitter::splitSum(Instruction &Sum) {
  std::array<SmallVector<Value *>, 2> Terms;
  SmallVector<Value *> Pending(Sum.operand_values());
  while (!Pending.empty()) {
    Value *Next = Pending.pop_back_val();
    auto *Inner = dyn_cast<Instruction>(Next);
    if (Inner && Inner->getOpcode() == Instruction::Add && Inner->hasOneUse() &&
        Inner->getParent() == Sum.getParent()) {
      append_range(Pending, Inner->operand_values());
      continue;
    }
    for (auto [List, Half] : zip(Terms, split(Next, Sum)))
      List.push_back(Half);
  }
  IRBuilder<> B(&Sum);
  auto Add = [&](Value *&Total, Value *Term) {
    Total = Total ? B.CreateAdd(Total, Term) : Term;
  };
  Value *Shared = nullptr;
  Halves Result{};
  for (Value *Term : reverse(Terms[0])) {
    auto *Twin = find(Terms[1], Term);
    Add(Twin == Terms[1].end() ? Result[0] : Shared, Term);
    if (Twin != Terms[1].end())
      Terms[1].erase(Twin);
  }
  for (Value *Term : reverse(Terms[1]))
    Add(Result[1], Term);
  if (Shared)
    for (Value *&Half : Result)
      Add(Half, Shared);
  return Result;
}

Halves Splitter::split(Value *V, Instruction &User) {
  if (!V->getType()->isVectorTy())
    return {V, V};
  if (auto Found = Done.find(V); Found != Done.end())
    return Found->second;
  unsigned Count = widthOf(V) / 2;
  Halves Result;
  if (Known.sourceOf(V) == 0) {
    IRBuilder<> B(&User);
    for (auto [Odd, Half] : enumerate(Result))
      Half = B.CreateShuffleVector(V, createStrideMask(Odd, 2, Count));
    return Result;
  }

  auto &I = *cast<Instruction>(V);
  if (I.getOpcode() == Instruction::Add) {
    Result = splitSum(I);
    return Done[V] = Result;
  }
  Type *Ty = FixedVectorType::get(I.getType()->getScalarType(), Count);
  IRBuilder<> B(&I);
  for (auto [Odd, Half] : enumerate(Result)) {
    if (isWidenedBytes(&I)) {
      bool Signed = isa<SExtInst>(I);
      Half =
          B.CreateIntCast(widen(I.getOperand(0), Odd, Signed, I), Ty, Signed);
      continue;
    }
    if ((Half = highProduct(I, Odd)))
      continue;
    SmallVector<Value *, 3> In;
    for (Value *Operand : drop_end(I.operand_values(), isa<CallInst>(I)))
      In.push_back(split(Operand, I)[Odd]);
    if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
      Half = B.CreateIntrinsic(Ty, Call->getIntrinsicID(), In);
      continue;
    }
    Instruction *Copy = I.clone();
    for (auto [Index, Operand] : enumerate(In))
      Copy->setOperand(Index, Operand);
    Copy->mutateType(Ty);
    Half = B.Insert(Copy);
  }
  return Done[V] = Result;
}

void Splitter::rewrite(const Region &Whole) {
  shareNeighbours(Whole);
  for (Instruction *Result : Whole.Results) {
    Value *Wide = Result->getOperand(0);
    Halves Parts = split(Wide, *Result);
    IRBuilder<> B(Result);
    for (Value *&Part : Parts)
      Part = B.CreateFreeze(
          B.CreateZExtOrTrunc(Part, Part->getType()->getWithNewBitWidth(16)));
    Value *Pairs =
        B.CreateOr(B.CreateAnd(Parts[0], 0xFF), B.CreateShl(Parts[1], 8));
    Result->replaceAllUsesWith(asIntegers(B, Pairs, 8));
  }
}

} // namespace

bool splitEvenAndOdd(Function &F, FunctionAnalysisManager &AM,
                     const Target &Machine) {
  if (!Machine.prefersEvenAndOdd())
    return false;
  SmallVector<Instruction *> Ends;
  for (Instruction &I : instructions(F))
    if (isa<TruncInst>(I) && isa<FixedVectorType>(I.getType()) &&
        elementBits(&I) == 8 &&
        8 * widthOf(&I) % Machine.byteRegisterBits() == 0)
      Ends.push_back(&I);
  if (Ends.empty())
    return false;

  Splitter Lanes(F, AM.getResult<ScalarEvolutionAnalysis>(F));
  SmallVector<Region> Regions;
  SmallPtrSet<Instruction *, 8> Seen;
  for (Instruction *End : Ends)
    if (std::optional<Region> Found =
            Seen.contains(End) ? std::nullopt : Lanes.regionOf(*End);
        Found && isWorthSplitting(*Found)) {
      Seen.insert_range(Found->Results);
      Regions.push_back(std::move(*Found));
    }
  for (const Region &Whole : Regions)
    Lanes.rewrite(Whole);
  return !Regions.empty();
}

} // namespace lanewise::block
