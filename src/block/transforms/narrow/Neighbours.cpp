#include "block/transforms/narrow/Neighbours.h"

#include "block/transforms/InPlace.h"
#include "support/Vectors.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// Enough to get from a register to the 16 rows that it is made of.
constexpr unsigned MaxDepth = 20;

bool isPlainLoad(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isSimple();
  std::optional<Access> Where = Access::of(I);
  return Where && !Where->isMasked() && Where->Form && !Where->Form->Guard &&
         Where->Form->Rows.isScalar() &&
         Where->Form->constantStride(Where->firstDim()) ==
             static_cast<int>(elementBits(&I) / 8) &&
         Where->Whole[Where->firstDim()] % 2 == 0;
}

/// Whether both are put together in one way, from pieces of whole pairs of
/// lanes, and those of \p Second are loaded one lane of \p Bits further on.
bool isShifted(Value *First, Value *Second, unsigned Bits, ScalarEvolution &SE,
               unsigned Depth) {
  if (isa<PoisonValue>(First) && isa<PoisonValue>(Second))
    return true;
  auto *I = dyn_cast<Instruction>(First);
  auto *J = dyn_cast<Instruction>(Second);
  if (!I || !J || Depth == MaxDepth ||
      !I->isSameOperationAs(J, Instruction::CompareIgnoringAlignment) ||
      I->getType()->getPrimitiveSizeInBits() % (2 * Bits) != 0)
    return false;
  auto AreShifted = [&](unsigned Index) {
    return isShifted(I->getOperand(Index), J->getOperand(Index), Bits, SE,
                     Depth + 1);
  };
  if (isa<BitCastInst>(I))
    return AreShifted(0);
  if (isa<InsertElementInst>(I))
    return I->getOperand(2) == J->getOperand(2) && AreShifted(1) &&
           AreShifted(0);
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(I)) {
    SmallVector<int> Pairs;
    return widenShuffleMaskElts(std::max(1U, 2 * Bits / elementBits(I)),
                                Shuffle->getShuffleMask(), Pairs) &&
           AreShifted(0) && AreShifted(1);
  }
  return distanceBetween(I, J, SE) == Bits / 8;
}

} // namespace

std::optional<int64_t> distanceBetween(Value *First, Value *Second,
                                       ScalarEvolution &SE) {
  auto *I = dyn_cast<Instruction>(First);
  auto *J = dyn_cast<Instruction>(Second);
  if (!I || !J || !I->mayReadFromMemory() || I->getParent() != J->getParent() ||
      !I->isSameOperationAs(J, Instruction::CompareIgnoringAlignment) ||
      !equal(drop_begin(I->operand_values()),
             drop_begin(J->operand_values())) ||
      !isPlainLoad(*I) || !isPlainLoad(*J))
    return std::nullopt;
  std::optional<APInt> Distance = SE.computeConstantDifference(
      SE.getSCEV(J->getOperand(0)), SE.getSCEV(I->getOperand(0)));
  constexpr unsigned Near = 8;
  if (!Distance || Distance->abs().ugt(Near))
    return std::nullopt;
  if (J->comesBefore(I))
    std::swap(I, J);
  if (any_of(make_range(I->getIterator(), J->getIterator()),
             std::mem_fn(&Instruction::mayHaveSideEffects)))
    return std::nullopt;
  return Distance->getSExtValue();
}

bool isOneLaneOn(Value *First, Value *Second, ScalarEvolution &SE) {
  return isShifted(First, Second, elementBits(First), SE, 0);
}

Instruction *recordsOf(Value *First, Value *Second) {
  using namespace PatternMatch;
  Instruction *Load = nullptr;
  if (!match(First, m_Shuffle(m_Instruction(Load), m_Value())))
    return nullptr;
  unsigned Lanes = widthOf(First);
  std::optional<Access> Where = Access::of(*Load);
  return Where && Where->Fields == 0b11 && Where->Whole.size() == 2 * Lanes &&
                 isWholeRecord(*Where, Load->getDataLayout()) &&
                 match(First, m_Shuffle(m_Value(), m_Value(),
                                        m_SpecificMask(createSequentialMask(
                                            0, Lanes, 0)))) &&
                 match(Second, m_Shuffle(m_Specific(Load), m_Value(),
                                         m_SpecificMask(createSequentialMask(
                                             Lanes, Lanes, 0))))
             ? Load
             : nullptr;
}

} // namespace lanewise::block
