#include "support/Vectors.h"
#include "target/x86/X86.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace lanewise::x86 {

using namespace Intrinsic;

/// An instruction of AVX-512 on all the lanes of \p Operands.
static Value *unmasked(IRBuilderBase &B, ID OnFloats, ID OnDoubles,
                       SmallVector<Value *, 5> Operands) {
  constexpr unsigned CurrentRounding = 4;
  auto *Ty = cast<FixedVectorType>(Operands[0]->getType());
  Operands.append({Constant::getNullValue(Ty),
                   Constant::getAllOnesValue(B.getIntNTy(Ty->getNumElements())),
                   B.getInt32(CurrentRounding)});
  return B.CreateIntrinsic(
      Ty->getElementType()->isDoubleTy() ? OnDoubles : OnFloats, Operands);
}

unsigned X86Target::realsToLookUp(Type *Reals) const {
  if (isZMM(Reals))
    return 16;
  return has("+avx2") && Reals->getScalarType()->isFloatTy() &&
                 Reals->getPrimitiveSizeInBits() == 256
             ? 8
             : 0;
}

Value *X86Target::lookUpReals(Builder &B, Type *Reals, ArrayRef<double> Entries,
                              Value *Indices) const {
  auto *Ty = cast<FixedVectorType>(Reals);
  auto Register = [&](unsigned First) {
    SmallVector<Constant *, 16> Lanes;
    for (unsigned At : seq(First, First + Ty->getNumElements()))
      Lanes.push_back(
          ConstantFP::get(Ty->getElementType(), Entries[At % Entries.size()]));
    return ConstantVector::get(Lanes);
  };
  if (Ty->getElementType()->isDoubleTy())
    return B.CreateIntrinsic(x86_avx512_vpermi2var_pd_512,
                             {Register(0), Indices, Register(8)});
  return B.CreateIntrinsic(isZMM(Ty) ? x86_avx512_permvar_sf_512
                                     : x86_avx2_permps,
                           {Register(0), Indices});
}

Value *X86Target::scale(Builder &B, Value *X, Value *Power) const {
  return unmasked(B, x86_avx512_mask_scalef_ps_512,
                  x86_avx512_mask_scalef_pd_512, {X, Power});
}

std::pair<Value *, Value *> X86Target::splitReals(Builder &B, Value *X) const {
  constexpr unsigned NaNIfNegative = 8;
  return {unmasked(B, x86_avx512_mask_getmant_ps_512,
                   x86_avx512_mask_getmant_pd_512,
                   {X, B.getInt32(NaNIfNegative)}),
          unmasked(B, x86_avx512_mask_getexp_ps_512,
                   x86_avx512_mask_getexp_pd_512, {X})};
}

Value *X86Target::floatTrapsAreOff(Builder &B) const {
  Function &F = *B.GetInsertBlock()->getParent();
  constexpr uint64_t Masked = 0x1f80;
  Value *Slot =
      IRBuilder<>(&F.front(), F.front().begin()).CreateAlloca(B.getInt32Ty());
  B.CreateIntrinsic(x86_sse_stmxcsr, Slot);
  return B.CreateIsNull(
      B.CreateAnd(B.CreateNot(B.CreateLoad(B.getInt32Ty(), Slot)), Masked));
}

Value *X86Target::addRealPairs(Builder &B, Value *Sum, Value *Left,
                               Value *Right) const {
  constexpr std::array Forms{Intrinsic::x86_avx512bf16_dpbf16ps_128,
                             Intrinsic::x86_avx512bf16_dpbf16ps_256,
                             Intrinsic::x86_avx512bf16_dpbf16ps_512};
  return B.CreateIntrinsic(Forms[Log2_32(widthOf(Sum) / 4)],
                           {Sum, Left, Right});
}

} // namespace lanewise::x86
