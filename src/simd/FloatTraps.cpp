#include "simd/FloatTraps.h"

#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::simd {

Value *floatTrapsAreOff(IRBuilderBase &B) {
  Function &F = *B.GetInsertBlock()->getParent();
  const Triple &Machine = F.getParent()->getTargetTriple();
  if (Machine.isAArch64()) {
    constexpr uint64_t EnableBits = 0x9f00;
    return B.CreateIsNull(B.CreateAnd(
        B.CreateIntrinsic(Intrinsic::aarch64_get_fpcr, {}), EnableBits));
  }
  if (!Machine.isX86())
    return B.getTrue();
  constexpr uint64_t MaskBits = 0x1f80;
  Value *Slot =
      IRBuilder<>(&F.front(), F.front().begin()).CreateAlloca(B.getInt32Ty());
  B.CreateIntrinsic(Intrinsic::x86_sse_stmxcsr, Slot);
  return B.CreateIsNull(
      B.CreateAnd(B.CreateNot(B.CreateLoad(B.getInt32Ty(), Slot)), MaskBits));
}

} // namespace lanewise::simd
