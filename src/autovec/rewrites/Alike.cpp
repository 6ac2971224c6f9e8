#include "autovec/rewrites/Alike.h"

#include "analysis/Instructions.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec {

bool Alike::operator()(Value *First, Value *Later, unsigned Depth) {
  constexpr unsigned MaxDepth = 12;
  if (First == Later) {
    Shared.insert(First);
    return true;
  }
  auto *Left = dyn_cast<Instruction>(First);
  auto *Right = dyn_cast<Instruction>(Later);
  if (!Left || !Right || Depth > MaxDepth || isa<PHINode>(Left) ||
      !Left->isSameOperationAs(Right, Instruction::CompareIgnoringAlignment) ||
      !Left->hasSameSubclassOptionalData(Right))
    return false;
  if (Instruction *Known = Matched.lookup(Left))
    return Known == Right;
  if (isa<LoadInst>(Left)) {
    std::optional<APInt> Gap = Evolution.computeConstantDifference(
        Evolution.getSCEV(Right->getOperand(0)),
        Evolution.getSCEV(Left->getOperand(0)));
    int64_t Size = Left->getDataLayout().getTypeStoreSize(Left->getType());
    if (!isLaneAccess(*Left) || !Gap || Gap->getSExtValue() != Places * Size)
      return false;
  } else if (Left->mayReadOrWriteMemory() ||
             !all_of_zip(Left->operand_values(), Right->operand_values(),
                         [&](Value *X, Value *Y) {
                           return (*this)(X, Y, Depth + 1);
                         })) {
    return false;
  }
  Matched[Left] = Right;
  return true;
}

} // namespace lanewise::autovec
