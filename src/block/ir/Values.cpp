#include "block/ir/Values.h"

#include "block/ir/Access.h"
#include "support/Vectors.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::block {

bool isBlock(const Value *V) {
  return isa<FixedVectorType>(V->getType()) && widthOf(V) > 1;
}

/// LLVM may take a whole row of a block for one integer, which no register
/// holds.
static bool hasPlainLanes(const Value *V) {
  return elementBits(V) >= 8 && elementBits(V) <= 128 &&
         has_single_bit(elementBits(V));
}

Role roleOf(const Instruction &I) {
  using enum Role;
  if (Op::of(&I))
    return Operation;
  if (isa<LoadInst, StoreInst>(I)) {
    const Value *Data = isa<LoadInst>(I) ? &I : I.getOperand(0);
    return isBlock(Data) && !I.isVolatile() && !I.isAtomic() &&
                   packsDensely(I.getDataLayout(),
                                Data->getType()->getScalarType())
               ? Dense
               : Foreign;
  }
  if (isa<ExtractElementInst, InsertElementInst>(I)) {
    const auto *Lane =
        dyn_cast<ConstantInt>(I.getOperand(I.getNumOperands() - 1));
    return isBlock(I.getOperand(0)) && Lane &&
                   Lane->getValue().ult(widthOf(I.getOperand(0)))
               ? Move
               : Foreign;
  }
  if (!isBlock(&I))
    return Foreign;
  if (isa<ShuffleVectorInst>(I))
    return Move;
  if (const Value *From = isa<BitCastInst>(I) ? I.getOperand(0) : nullptr;
      From && (!isBlock(From) || widthOf(From) != widthOf(&I)))
    return isBlock(From) && hasPlainLanes(From) && hasPlainLanes(&I)
               ? Reinterpret
               : Foreign;
  // There is no room for code between an invoke and a phi of its result.
  if (isa<PHINode>(I))
    return any_of(I.operands(), IsaPred<InvokeInst, CallBrInst>) ? Foreign
                                                                 : Lanewise;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID()) ||
                   isa<ConstrainedFPIntrinsic>(Call) ||
                   Call->getIntrinsicID() == Intrinsic::arithmetic_fence
               ? Lanewise
               : Foreign;
  return isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst, GetElementPtrInst>(I)
             ? Lanewise
             : Foreign;
}

Shape shapeIn(const Op &Own, const Value &V) {
  unsigned Lanes = isBlock(&V) ? widthOf(&V) : 1;
  for (const Shape &Some :
       {Own.Whole, Own.isAccess() ? Own.Whole.only(Own.Masked)
                                  : Own.Whole.without(Own.Along)})
    if (Some.size() == Lanes)
      return Some;
  return Shape(Lanes);
}

} // namespace lanewise::block
