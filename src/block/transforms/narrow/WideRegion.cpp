#include "block/transforms/narrow/WideRegion.h"

#include "support/Vectors.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// Rewriting is recursive.
constexpr unsigned MaxOperations = 512;

class RegionFinder {
public:
  RegionFinder(unsigned Bits, const Ranges &Known, ScalarEvolution &SE,
               const Target &Machine)
      : Bits(Bits), Known(Known), SE(SE), Machine(Machine) {}

  bool isOperation(const Value *V) const;
  WideRegion grow(Instruction &First) const;
  void findPairs(WideRegion &Whole) const;
  Order chooseOrder(const WideRegion &Whole) const;

private:
  bool isResult(const Value *V) const {
    return isa<TruncInst>(V) && (elementBits(V) == 8 || elementBits(V) == Bits);
  }
  Order orderForPairs(const WideRegion &Whole, unsigned Size) const;

  unsigned Bits;
  const Ranges &Known;
  ScalarEvolution &SE;
  const Target &Machine;
};

bool RegionFinder::isOperation(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !isa<FixedVectorType>(I->getType()) ||
      !I->getType()->isIntOrIntVectorTy() || Known.sourceOf(I) == 0 ||
      extendsFrom(I, Bits))
    return false;
  if (isa<ICmpInst>(I))
    return elementBits(I->getOperand(0)) > Bits;
  return (elementBits(I) > Bits || elementBits(I) == 1) &&
         (isa<BinaryOperator, ZExtInst, SExtInst, TruncInst, SelectInst,
              MinMaxIntrinsic, SaturatingInst>(I) ||
          match(I, m_Intrinsic<Intrinsic::abs>()));
}

WideRegion RegionFinder::grow(Instruction &First) const {
  WideRegion Found;
  Found.Operations.insert(&First);
  for (unsigned Next = 0; Next < Found.Operations.size(); ++Next) {
    Instruction *I = Found.Operations[Next];
    for (Value *Operand : inputsOf(*I))
      if (isOperation(Operand))
        Found.Operations.insert(cast<Instruction>(Operand));
      else if (Known.sourceOf(Operand) == 0)
        continue;
      else if (extendsFrom(Operand, Bits))
        Found.Sources.insert(cast<Instruction>(Operand));
      else
        Found.Entering.insert(Operand);
    for (User *U : I->users())
      if (isOperation(U))
        Found.Operations.insert(cast<Instruction>(U));
      else if (isResult(U))
        Found.Results.insert(cast<Instruction>(U));
      else
        Found.Leaving.insert(I);
  }
  return Found;
}

void RegionFinder::findPairs(WideRegion &Whole) const {
  if (!Machine.addsPairsOf(Bits) ||
      2 * Bits * widthOf(Whole.Operations.front()) % NarrowestRegister != 0)
    return;
  for (Instruction *I : Whole.Operations)
    if (elementBits(I) == 2 * Bits && isWholeSum(*I))
      if (PairedSum Own = pairProducts(*I, Known, SE);
          !Own.Pairs.empty() || Own.Odd)
        Whole.Sums[I] = std::move(Own);
}

/// The one with the fewest shuffles, for narrow vectors of \p Size bits.
Order RegionFinder::orderForPairs(const WideRegion &Whole,
                                  unsigned Size) const {
  double Pairs = 0, Neighbours = 0, Zips = 0, Odd = 0;
  SmallPtrSet<const Value *, 16> Paired;
  for (const PairedSum &Sum : make_second_range(Whole.Sums)) {
    for (const auto &[Low, High, AreNeighbours] : Sum.Pairs) {
      ++Pairs;
      ++(AreNeighbours ? Neighbours : Zips);
      Zips += any_of(std::array{Low.Weight, High.Weight}, [&](Value *Weight) {
        return Weight && Known.sourceOf(Weight) != 0;
      });
      Paired.insert({Low.Data, Low.Weight, High.Data, High.Weight});
    }
    Odd += Sum.Odd.has_value();
  }
  double Widened = count_if(Whole.Sources, [&](const Value *Source) {
    return !Paired.contains(Source);
  });
  auto Edges = [](const auto &Values) {
    return Values.size() + 2.0 * count_if(Values, [](const Value *V) {
                             return elementBits(V) == 1;
                           });
  };
  double Entering = Edges(Whole.Entering), Leaving = Edges(Whole.Leaving);
  // In order, bytes become ints in one step.
  double FromBytes = count_if(Whole.Sources, [&](const Instruction *Source) {
    return elementBits(Source->getOperand(0)) < Bits &&
           !Paired.contains(Source);
  });
  double Results = Whole.Results.size();

  unsigned Register = Machine.byteRegisterBits();
  bool HasParts = Register > NarrowestRegister;
  double Crosses = HasParts && Machine.permutedRegisters(Bits) < 2;
  // Where the wide lanes fit one register, halving them doubles the work.
  double Registers = Size < Register ? 1 : 2;
  double Doubled =
      Size < Register ? std::max(2 * Pairs, Whole.Operations.size() - 2 * Pairs)
                      : 0;
  double InOrder = (Neighbours + Zips) * (Registers + 2 * Crosses) +
                   1.25 * Registers * Widened - 1.5 * FromBytes +
                   Registers * Odd + Results * (1 + Crosses);
  double LowAndHigh = 2 * (Neighbours + Zips) + 3 * Widened - Odd + Results +
                      2 * HasParts * (Entering + Leaving) + Doubled;
  double EvenAndOdd = 4 * Zips + 2.5 * Widened + 2 * Results + 5 * Entering +
                      (2 + 2 * Crosses) * Leaving + Doubled;
  if (InOrder < std::min(LowAndHigh, EvenAndOdd))
    return Order::InOrder;
  return LowAndHigh <= EvenAndOdd ? Order::LowAndHigh : Order::EvenAndOdd;
}

/// The back end has one instruction for narrowing with saturation, and for some
/// functions of two bytes such as their mean.
bool isWorthSplitting(const WideRegion &Whole) {
  auto IsHalving = [](Instruction *I) {
    return match(I, m_LShr(m_Value(), m_One()));
  };
  auto Adds = [](Instruction *I) { return I->getOpcode() == Instruction::Add; };
  // Each mean takes two sums.
  size_t InMeans = count_if(Whole.Operations, IsHalving);
  if (3 * InMeans >= Whole.Operations.size() &&
      all_of(Whole.Operations,
             [&](Instruction *I) { return IsHalving(I) || Adds(I); }))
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

Order RegionFinder::chooseOrder(const WideRegion &Whole) const {
  unsigned Size = Bits * widthOf(Whole.Operations.front());
  bool IsWhole = Size % Machine.byteRegisterBits() == 0;
  if (Whole.Sums.empty())
    return Bits == 8 && IsWhole && Machine.prefersEvenAndOdd() &&
                   Whole.Entering.empty() && Whole.Leaving.empty() &&
                   isWorthSplitting(Whole)
               ? Order::EvenAndOdd
               : Order::InOrder;
  if (Size % NarrowestRegister != 0 || !has_single_bit(Size) ||
      (Bits > 8 && any_of(Whole.Operations, [&](const Instruction *I) {
         return isHighProduct(*I, Known);
       })))
    return Order::InOrder;
  return orderForPairs(Whole, Size);
}

} // namespace

std::vector<WideRegion> findWideRegions(Function &F, unsigned Bits,
                                        const Ranges &Known,
                                        ScalarEvolution &SE,
                                        const Target &Machine) {
  RegionFinder Finder(Bits, Known, SE, Machine);
  std::vector<WideRegion> Regions;
  SmallPtrSet<Instruction *, 32> Seen;
  for (Instruction &I : instructions(F)) {
    if (Seen.contains(&I) || !Finder.isOperation(&I))
      continue;
    WideRegion Found = Finder.grow(I);
    Seen.insert_range(Found.Operations);
    if (Found.Operations.size() > MaxOperations)
      continue;
    Finder.findPairs(Found);
    Found.Best = Finder.chooseOrder(Found);
    Regions.push_back(std::move(Found));
  }
  return Regions;
}

} // namespace lanewise::block
