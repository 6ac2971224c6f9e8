#include "block/transforms/narrow/WideRegion.h"

#include "support/Vectors.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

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

/// What it takes to get into the halves of a region and out again.
enum Move : uint8_t {
  Zip,
  ZipNeighbours,
  Widen,
  /// From bytes to ints.
  WidenTwice,
  /// On top of either.
  ExtendSign,
  /// A product with no partner.
  MultiplyAlone,
  Narrow,
  Enter,
  Leave,
  Moves,
};
using PerMove = std::array<double, Moves>;

PerMove movesIn(const WideRegion &Whole, unsigned Bits) {
  PerMove Count{};
  SmallPtrSet<const Value *, 16> Paired;
  for (const PairedSum &Sum : make_second_range(Whole.Sums)) {
    for (const PairedSum::Pair &Both : Sum.Pairs) {
      ++Count[Both.Records ? Enter : Both.AreNeighbours ? ZipNeighbours : Zip];
      Count[Zip] += Both.hasDataWeights();
      Paired.insert(
          {Both.Low.Data, Both.Low.Weight, Both.High.Data, Both.High.Weight});
    }
    Count[MultiplyAlone] += Sum.Odd.has_value();
  }
  for (const Instruction *Source : Whole.Sources)
    if (!Paired.contains(Source)) {
      ++Count[elementBits(Source->getOperand(0)) < Bits ? WidenTwice : Widen];
      Count[ExtendSign] += isa<SExtInst>(Source);
    }
  // A mask has to be turned into data and back.
  auto Effort = [](const Value *V) { return elementBits(V) == 1 ? 3 : 1; };
  for (const Value *V : Whole.Entering)
    Count[Enter] += Effort(V);
  for (const Value *V : Whole.Leaving)
    Count[Leave] += Effort(V);
  Count[Narrow] = Whole.Results.size();
  return Count;
}

/// The one with the fewest instructions, for narrow vectors of \p Size bits.
Order RegionFinder::orderForPairs(const WideRegion &Whole,
                                  unsigned Size) const {
  unsigned Register = Machine.byteRegisterBits();
  // The registers of a wide value, the moves that deal out whole parts of two,
  // and how many of those a move of narrow lanes across the register needs too.
  double Wide = Size < Register ? 1 : 2;
  double Parts = Register > NarrowestRegister ? 2 : 0;
  double Across = Machine.permutedRegisters(Bits) < 2 ? Parts : 0;
  // clang-format off
  std::pair<Order, PerMove> Costs[] = {
      //                   zip            neighbours     widen        twice     sign alone narrow          enter  leave
      {Order::LowAndHigh, {2,             2,             2,           3,        2,   -1,   1,              Parts, Parts}},
      {Order::EvenAndOdd, {4,             0,             2,           3,        1,   0,    2,              5,     2 + Across}},
      {Order::InOrder,    {Wide + Across, Wide + Across, 1.25 * Wide, Wide / 2, 0,   Wide, 1 + Across / 2, 0,     0}}};
  // clang-format on
  PerMove Count = movesIn(Whole, Bits);
  // Where the wide lanes fit one register, halving them doubles the work.
  double InPairs = 0;
  for (const PairedSum &Sum : make_second_range(Whole.Sums))
    InPairs += 2.0 * Sum.Pairs.size();
  double Doubled =
      Wide == 1 ? std::max(InPairs, Whole.Operations.size() - InPairs) : 0;
  return std::ranges::min(Costs, {},
                          [&](const auto &Row) {
                            return std::inner_product(
                                Count.begin(), Count.end(), Row.second.begin(),
                                Row.first == Order::InOrder ? 0 : Doubled);
                          })
      .first;
}

/// Whether arithmetic with no pairs gains from even and odd lanes. It would
/// lose the back end's instructions for a clamp to bytes, and for the mean of
/// two.
bool gainsFromEvenAndOdd(const WideRegion &Whole) {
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
                   gainsFromEvenAndOdd(Whole)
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
