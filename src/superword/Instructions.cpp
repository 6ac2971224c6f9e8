#include "superword/Instructions.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::superword {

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

std::string describe(const DILocation &At) {
  std::string Text = "line " + std::to_string(At.getLine());
  if (At.getFilename() != At.getInlinedAtScope()->getFilename())
    Text += (" of " + sys::path::filename(At.getFilename())).str();
  return Text;
}

std::string describe(const Instruction &I) {
  std::string Text = "the ";
  Text += isa<CallBase>(I)     ? "call"
          : isa<ReturnInst>(I) ? "return"
                               : I.getOpcodeName();
  if (const DebugLoc &At = I.getDebugLoc(); At && At.getLine() != 0)
    Text += " on " + describe(*At);
  return Text;
}

} // namespace lanewise::superword
