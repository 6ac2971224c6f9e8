#include "block/transforms/narrow/Sums.h"

#include "block/ir/Op.h"
#include "block/transforms/narrow/Ranges.h"
#include "support/Vectors.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// The fewest lanes that a sum is left with.
constexpr unsigned FewestLanes = 4;

using Nodes = SetVector<Instruction *>;

/// How many adjacent lanes \p I adds together, if it is a sum of wide integers.
/// Otherwise 0.
unsigned rowOf(const Instruction &I) {
  std::optional<Op> Own = Op::of(&I);
  if (!Own || Own->Is != Opcode::Reduce || Own->Function != "add" ||
      !is_contained({32U, 64U}, elementBits(&I)))
    return 0;
  DimSet Kept = Own->Whole.dims() & ~Own->Along;
  return Own->Whole.only((Kept & -Kept) - 1).size();
}

/// Not a count of lanes, which the bits of its mask give sooner.
bool isTotal(const Instruction &I) {
  const Value *Mask = nullptr;
  return rowOf(I) > 1 && !(match(I.getOperand(0), m_ZExt(m_Value(Mask))) &&
                           elementBits(Mask) == 1);
}

/// The totals in \p F, and the partial sums that lead nowhere else.
Nodes findPartialSums(Function &F) {
  Nodes Found;
  for (Instruction &I : instructions(F))
    if (isTotal(I))
      Found.insert(&I);
  for (unsigned Next = 0; Next < Found.size(); ++Next)
    for (Value *Operand : Found[Next]->operands()) {
      auto *Phi = dyn_cast<PHINode>(Operand);
      // There is no room for code between an invoke and a phi of its result.
      if ((Phi && none_of(Phi->operands(), IsaPred<InvokeInst, CallBrInst>)) ||
          match(Operand, m_CombineOr(m_AddLike(m_Value(), m_Value()),
                                     m_Sub(m_Value(), m_Value()))))
        if (auto *Partial = dyn_cast<Instruction>(Operand))
          Found.insert(Partial);
    }
  auto Escapes = [&](Instruction *I) {
    return !isTotal(*I) && any_of(I->users(), [&](User *U) {
      return !Found.contains(cast<Instruction>(U));
    });
  };
  while (Found.remove_if(Escapes))
    ;
  return Found;
}

/// A value that is added, taken apart.
struct Term {
  enum class Kind { Plain, ShortProduct, ByteProduct, ByteDistance };

  /// How many of its lanes one instruction adds to a lane of the sum.
  unsigned ratio() const {
    return Is == Kind::Plain ? 1 : Is == Kind::ShortProduct ? 2 : 4;
  }

  Kind Is = Kind::Plain;
  Value *Left = nullptr;
  Value *Right = nullptr;
  /// If not null, the term is 0 where this is false.
  Value *Condition = nullptr;
};

/// Rewrites partial sums that are connected to each other.
class Condenser {
public:
  Condenser(const Nodes &Partial, const Ranges &Known, const Target &Machine)
      : Partial(Partial), Known(Known), Machine(Machine) {}

  /// \p Members is in an order where only phis precede their operands. Returns
  /// the new totals, and leaves the old code in place.
  SmallVector<std::pair<Instruction *, Value *>>
  run(ArrayRef<Instruction *> Members);

private:
  bool isPartial(Value *V) const {
    auto *I = dyn_cast<Instruction>(V);
    return I && Partial.contains(I) && !isTotal(*I);
  }
  Term classify(Value *V) const;
  Term::Kind kindOfProduct(Value *Left, Value *Right, unsigned SumBits) const;
  SmallVector<Value *, 4> partsOf(IRBuilderBase &B, Value *V,
                                  unsigned Count) const;
  Value *total(IRBuilderBase &B, Instruction &Old, Value *Sum) const;
  Value *addNarrow(IRBuilderBase &B, Value *Sum, const Term &T) const;
  /// \p Sum, which may be null, plus the old value \p V.
  Value *add(IRBuilderBase &B, Value *Sum, Value *V) const;

  const Nodes &Partial;
  const Ranges &Known;
  const Target &Machine;
  /// Lanes may be added together only within a row of this many.
  unsigned Row = 0;
  FixedVectorType *SumType = nullptr;
  DenseMap<Value *, Value *> Condensed;
};

Term::Kind Condenser::kindOfProduct(Value *Left, Value *Right,
                                    unsigned SumBits) const {
  ConstantRange X = Known[Left];
  ConstantRange Y = Known[Right];
  if (std::max(Fit(X).Bits, Fit(Y).Bits) <= 8 && Row % (4 * FewestLanes) == 0)
    return Term::Kind::ByteProduct;
  // The sum of two products may wrap round in 32 bits.
  if (Machine.addsPairsOf(16) && SumBits == 32 &&
      Row % (2 * FewestLanes) == 0 &&
      std::max(X.getMinSignedBits(), Y.getMinSignedBits()) <= 16)
    return Term::Kind::ShortProduct;
  return Term::Kind::Plain;
}

Term Condenser::classify(Value *V) const {
  Term Result{.Left = V};
  Value *Core = V;
  Value *X = nullptr;
  Value *Y = nullptr;
  if (match(V, m_Select(m_Value(X), m_Value(Y), m_Zero())) &&
      X->getType()->isVectorTy()) {
    Result.Condition = X;
    Core = Y;
  }
  if (!Known.hasNarrowSource(Core))
    return {.Left = V};

  // An extension of 32 bits or more that keeps the value hides nothing.
  if (match(Core, m_ZExtOrSExt(m_Value(X))) && elementBits(X) >= 32 &&
      (isa<SExtInst>(Core) || Known[X].isAllNonNegative()))
    Core = X;
  auto IsByte = [&](Value *Operand) {
    return Known[Operand].getActiveBits() <= 8;
  };
  auto Take = [&](Term::Kind Is, Value *Left, Value *Right) {
    Result.Is = Is;
    Result.Left = Left;
    Result.Right = Right;
    return Is != Term::Kind::Plain;
  };
  if (Machine.addsDistances() && Row % (4 * FewestLanes) == 0 && IsByte(Core)) {
    if (!match(Core,
               m_Intrinsic<Intrinsic::abs>(m_Sub(m_Value(X), m_Value(Y)))) ||
        !IsByte(X) || !IsByte(Y)) {
      X = Core;
      Y = Constant::getNullValue(Core->getType());
    }
    Take(Term::Kind::ByteDistance, X, Y);
    return Result;
  }
  unsigned Bits = elementBits(V);
  Value *One = ConstantInt::get(Core->getType(), 1);
  if ((match(Core, m_Mul(m_Value(X), m_Value(Y))) &&
       Take(kindOfProduct(X, Y, Bits), X, Y)) ||
      Take(kindOfProduct(Core, One, Bits), Core, One))
    return Result;
  return {.Left = V};
}

/// \p Count vectors, each of which has one part of every row of \p V.
SmallVector<Value *, 4> Condenser::partsOf(IRBuilderBase &B, Value *V,
                                           unsigned Count) const {
  if (Count == 1)
    return {V};
  unsigned Length = Row / Count;
  return map_to_vector<4>(seq(Count), [&](unsigned Part) {
    return B.CreateShuffleVector(
        V, map_to_vector(seq(widthOf(V) / Count), [&](unsigned Lane) -> int {
          return Lane / Length * Row + Part * Length + Lane % Length;
        }));
  });
}

/// \p Old again, of the condensed \p Sum.
Value *Condenser::total(IRBuilderBase &B, Instruction &Old, Value *Sum) const {
  Op Own = Op::of(&Old).value();
  unsigned Rest = Own.Whole.size() / widthOf(Sum);
  for (unsigned Dim : dimsIn(Own.Whole.dims())) {
    unsigned Share = std::gcd(Rest, Own.Whole[Dim]);
    Own.Whole[Dim] /= Share;
    Rest /= Share;
  }
  Own.Along &= Own.Whole.dims();
  return Own.create(B, Old.getType(), Sum);
}

/// \p Sum has lanes of 32 bits.
Value *Condenser::addNarrow(IRBuilderBase &B, Value *Sum, const Term &T) const {
  auto Narrow = [&](Value *V) {
    Value *Result =
        B.CreateTrunc(V, V->getType()->getWithNewBitWidth(32 / T.ratio()));
    if (!T.Condition || (isa<Constant>(V) && T.Is != Term::Kind::ByteDistance))
      return Result;
    return B.CreateSelect(T.Condition, Result,
                          Constant::getNullValue(Result->getType()));
  };
  Op Contraction{.Is = Opcode::Contract,
                 .Whole = Shape(widthOf(Sum)),
                 .Loose = 1,
                 .Function = "distances"};
  if (T.Is == Term::Kind::ShortProduct) {
    Contraction.Loose = 0;
    Contraction.Function = "shorts";
  } else if (T.Is == Term::Kind::ByteProduct) {
    Fit X(Known[T.Left]);
    Fit Y(Known[T.Right]);
    Contraction.LeftBits = X.Bits;
    Contraction.RightBits = Y.Bits;
    Contraction.Signed = (X.Signed ? 1 : 0) | (Y.Signed ? 2 : 0);
    Contraction.Function = "bytes";
  }
  unsigned Count = widthOf(T.Left) / T.ratio() / widthOf(Sum);
  SmallVector<Value *, 4> Lefts = partsOf(B, Narrow(T.Left), Count);
  for (auto [Left, Right] :
       zip_equal(Lefts, partsOf(B, Narrow(T.Right), Count)))
    Sum = Contraction.create(
        B, Sum->getType(),
        {Sum, asIntegers(B, Left, 32), asIntegers(B, Right, 32)});
  return Sum;
}

Value *Condenser::add(IRBuilderBase &B, Value *Sum, Value *V) const {
  auto Plus = [&](Value *More) { return Sum ? B.CreateAdd(Sum, More) : More; };
  if (isPartial(V))
    return Plus(Condensed.lookup(V));
  Term T = classify(V);
  if (T.Is == Term::Kind::Plain) {
    for (Value *Part : partsOf(B, V, widthOf(V) / SumType->getNumElements()))
      Sum = Plus(Part);
    return Sum;
  }
  if (Sum && elementBits(V) == 32)
    return addNarrow(B, Sum, T);
  Value *Zero = Constant::getNullValue(SumType->getWithNewBitWidth(32));
  return Plus(B.CreateSExt(addNarrow(B, Zero, T), SumType));
}

SmallVector<std::pair<Instruction *, Value *>>
Condenser::run(ArrayRef<Instruction *> Members) {
  for (Instruction *I : Members)
    Row = std::gcd(Row, rowOf(*I));
  if (Row == 0)
    return {};
  unsigned Ratio = 1;
  for (Instruction *I : Members)
    for (Value *Operand : I->operands())
      if (Operand->getType()->isVectorTy() && !isPartial(Operand))
        Ratio = std::max(Ratio, classify(Operand).ratio());
  if (Ratio == 1)
    return {};
  Value *Sample = Members.front()->getOperand(0);
  SumType = FixedVectorType::get(Sample->getType()->getScalarType(),
                                 widthOf(Sample) / Ratio);

  SmallVector<std::pair<Instruction *, Value *>> Totals;
  for (Instruction *I : Members) {
    IRBuilder<> B(I);
    if (isa<PHINode>(I)) {
      Condensed[I] = B.CreatePHI(SumType, I->getNumOperands());
      continue;
    }
    Value *First = I->getOperand(0);
    Value *Second = I->getOperand(1);
    if (isTotal(*I)) {
      Totals.emplace_back(I, total(B, *I, add(B, nullptr, First)));
      continue;
    }
    bool Subtracts = I->getOpcode() == Instruction::Sub;
    if (!Subtracts && isPartial(Second))
      std::swap(First, Second);
    Value *Sum = add(B, nullptr, First);
    Sum = Subtracts ? B.CreateSub(Sum, add(B, nullptr, Second))
                    : add(B, Sum, Second);
    Condensed[I] = Sum;
  }
  for (Instruction *I : make_filter_range(Members, IsaPred<PHINode>)) {
    auto *New = cast<PHINode>(Condensed.lookup(I));
    for (auto [Incoming, From] :
         zip(I->operands(), cast<PHINode>(I)->blocks())) {
      IRBuilder<> B(From->getTerminator());
      New->addIncoming(is_contained(New->blocks(), From)
                           ? New->getIncomingValueForBlock(From)
                           : add(B, nullptr, Incoming),
                       From);
    }
  }
  return Totals;
}

} // namespace

bool condenseSums(Function &F, const Target &Machine) {
  Nodes Partial = findPartialSums(F);
  if (Partial.empty())
    return false;
  EquivalenceClasses<Instruction *> Connected;
  for (Instruction *I : Partial) {
    Connected.insert(I);
    for (Value *Operand : I->operands())
      if (auto *Before = dyn_cast<Instruction>(Operand);
          Partial.contains(Before) && !isTotal(*Before))
        Connected.unionSets(I, Before);
  }
  MapVector<Instruction *, SmallVector<Instruction *>> Sums;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block)
      if (Partial.contains(&I))
        Sums[Connected.getLeaderValue(&I)].push_back(&I);

  Ranges Known(F);
  bool Changed = false;
  for (ArrayRef<Instruction *> Members : make_second_range(Sums))
    for (auto [Old, New] : Condenser(Partial, Known, Machine).run(Members)) {
      // That is plain to see only before the terms are packed.
      if (auto *Total = dyn_cast<CallInst>(New);
          Total && !Known[Old].isEmptySet() && !Known[Old].isFullSet())
        Total->addRangeRetAttr(Known[Old]);
      Old->replaceAllUsesWith(New);
      Changed = true;
    }
  return Changed;
}

} // namespace lanewise::block
