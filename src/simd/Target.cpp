#include "simd/Target.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

constexpr StringLiteral LegalWidthAttr = "min-legal-vector-width";

/// The widest that the CPU has. LLVM prefers 256 bits on some for code that it
/// vectorizes unasked; here only -mprefer-vector-width has a say.
unsigned x86RegisterBits(const Function &F) {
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

} // namespace

bool hasFeature(const Function &F, StringRef Feature) {
  return is_contained(
      split(F.getFnAttribute("target-features").getValueAsString(), ','),
      Feature);
}

bool isStreaming(const Function &F) {
  return F.hasFnAttribute("aarch64_pstate_sm_enabled") ||
         F.hasFnAttribute("aarch64_pstate_sm_body");
}

bool isStreamingCompatible(const Function &F) {
  return F.hasFnAttribute("aarch64_pstate_sm_compatible");
}

bool hasScalableVectors(const Function &F) {
  return isStreaming(F) || hasFeature(F, "+sve");
}

Target::Target(const Function &F, const TargetTransformInfo &TTI)
    : TTI(TTI), DL(F.getDataLayout()),
      Features(F.getFnAttribute("target-features").getValueAsString()) {
  const Triple &Machine = F.getParent()->getTargetTriple();
  if (Machine.isX86()) {
    X86 = true;
    RegisterBits = x86RegisterBits(F);
    BroadcastLoads = RegisterBits > 128;
  } else if (Machine.isAArch64()) {
    Scalable = hasScalableVectors(F);
    if (Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
        Scalable && Range.isValid())
      RegisterBits = SVEGranuleBits * Range.getVScaleRangeMin();
    FastGathers = RegisterBits > SVEGranuleBits && !isStreaming(F);
    // NEON multiplies by a lane of a register directly.
    BroadcastLoads = RegisterBits > SVEGranuleBits;
    NEON = has("+neon") && !mayBeStreaming(F);
    if (Scalable)
      TableLookup = Intrinsic::aarch64_sve_tbl;
    else if (NEON)
      TableLookup = Intrinsic::aarch64_neon_tbl1;
  }
}

bool Target::has(StringRef Feature) const {
  return is_contained(split(Features, ','), Feature);
}

unsigned Target::byteRegisterBits() const {
  if (!X86 || has("+avx512bw"))
    return RegisterBits;
  return std::min(RegisterBits, has("+avx2") ? 256U : 128U);
}

unsigned Target::lanesOf(Type *Element) const {
  uint64_t Bits = DL.getTypeAllocSizeInBits(Element);
  return std::max<unsigned>(1, bit_floor(RegisterBits / Bits));
}

bool Target::masksMemory(FixedVectorType *Vector) const {
  return TTI.isLegalMaskedLoad(Vector, Align(1), 0) &&
         TTI.isLegalMaskedStore(Vector, Align(1), 0);
}

bool Target::compresses(FixedVectorType *Vector) const {
  // SVE's back end mishandles `vector.compress` on fixed vectors.
  return !Scalable && TTI.isLegalMaskedCompressStore(Vector, Align(1));
}

Target Target::preferred() const {
  Target Result = *this;
  Result.RegisterBits = std::min<unsigned>(
      RegisterBits,
      TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector));
  return Result;
}

Target Target::reserved(const Function &F) const {
  bool Whole = !X86 || F.getFnAttributeAsParsedInteger(
                           LegalWidthAttr, RegisterBits) >= RegisterBits;
  return Whole ? *this : preferred();
}

void Target::reserveRegisters(Function &F) const {
  // Without the attribute, every width is legal.
  if (F.getFnAttributeAsParsedInteger(LegalWidthAttr, RegisterBits) <
      RegisterBits)
    F.addFnAttr(LegalWidthAttr, utostr(RegisterBits));
}

} // namespace lanewise::simd
