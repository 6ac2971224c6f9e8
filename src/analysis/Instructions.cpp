#include "analysis/Instructions.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

bool isLaneType(const Type *Ty) {
  if (Ty->isIntegerTy())
    return is_contained({1U, 8U, 16U, 32U, 64U}, Ty->getIntegerBitWidth());
  return Ty->isFloatTy() || Ty->isDoubleTy() ||
         (Ty->isPointerTy() && Ty->getPointerAddressSpace() == 0);
}

bool isLaneAccess(const Instruction &I) {
  if (!isa<LoadInst, StoreInst>(I) || I.isVolatile() || I.isAtomic())
    return false;
  const Type *Ty = getLoadStoreType(&I);
  return isLaneType(Ty) && !Ty->isIntegerTy(1) &&
         getLoadStoreAddressSpace(&I) == 0;
}

Intrinsic::ID reductionOf(const Value *V) {
  if (const auto *Extreme = dyn_cast<MinMaxIntrinsic>(V))
    return getMinMaxReductionIntrinsicID(Extreme->getIntrinsicID());
  const auto *Op = dyn_cast<BinaryOperator>(V);
  if (!Op)
    return Intrinsic::not_intrinsic;
  if (Op->getOpcode() == Instruction::FAdd)
    return Intrinsic::vector_reduce_fadd;
  return getReductionForBinop(Op->getOpcode());
}

bool isHint(const Instruction &I) {
  return isa<AssumeInst, NoAliasScopeDeclInst>(I);
}

} // namespace lanewise
