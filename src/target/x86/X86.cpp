#include "target/x86/X86.h"

#include "support/Opaque.h"
#include "support/Vectors.h"
#include "target/x86/Costs.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanewise::x86 {

static constexpr StringLiteral LegalWidthAttr = "min-legal-vector-width";

/// The widest that the CPU has. LLVM prefers 256 bits on some for code that it
/// vectorizes unasked; here only -mprefer-vector-width has a say.
static unsigned widestRegister(const Function &F) {
  unsigned Bits = 128;
  if (hasFeature(F, "+avx512f"))
    Bits = 512;
  else if (hasFeature(F, "+avx"))
    Bits = 256;
  unsigned Preferred = 0;
  if (to_integer(F.getFnAttribute("prefer-vector-width").getValueAsString(),
                 Preferred))
    Bits = std::clamp(bit_floor(Preferred), 128U, Bits);
  return Bits;
}

X86Target::X86Target(const Function &F, const TargetTransformInfo &TTI)
    : Target(F, TTI), Context(F.getContext()) {
  RegisterBits = widestRegister(F);
  Costs = costsFor(F);
}

unsigned X86Target::byteRegisterBits() const {
  if (has("+avx512bw"))
    return RegisterBits;
  return std::min(RegisterBits, has("+avx2") ? 256U : 128U);
}

/// Without the attribute, every width is legal.
bool X86Target::keepsRegistersWhole(const Function &F) const {
  return F.getFnAttributeAsParsedInteger(LegalWidthAttr, RegisterBits) >=
         RegisterBits;
}

void X86Target::reserveRegisters(Function &F) const {
  if (!keepsRegistersWhole(F))
    F.addFnAttr(LegalWidthAttr, utostr(RegisterBits));
}

MaskBits X86Target::maskBits(Builder &B, Value *Mask) const {
  MaskBits Bits = Target::maskBits(B, Mask);
  // Unhidden, a test of the bits becomes `ptest`.
  if (!has("+avx512f") && widthOf(Mask) <= 32)
    Bits.Integer = opaqueCopy(B, B.CreateZExt(Bits.Integer, B.getInt32Ty()));
  return Bits;
}

bool X86Target::shufflesRecords(unsigned FieldBytes, unsigned Fields) const {
  // For bytes, the back end follows a recipe that is older than `vpermb`.
  return Fields <= 8 && !(FieldBytes == 1 && has("+avx512vbmi"));
}

/// LLVM seeks a floating-point minimum lane by lane, because of NaNs.
bool X86Target::reduces(Intrinsic::ID Reduction, FastMathFlags) const {
  return Reduction != Intrinsic::vector_reduce_fmin &&
         Reduction != Intrinsic::vector_reduce_fmax;
}

} // namespace lanewise::x86
