#include "target/aarch64/Lengths.h"

#include "support/Marks.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/za/StoredSums.h"
#include "target/generic/LengthChecks.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

/// Writes {1}, the length that {0} reads, and {2} to stderr, and traps. One
/// system call keeps the lines of several threads apart, and unlike the C
/// library it does not mind streaming mode or a live ZA.
constexpr const char *ReportAndTrap = R"(
  {0} x0, #8
  mov x2, sp
  sub sp, sp, #64
  mov x1, x2
  mov x3, #10
1:
  udiv x4, x0, x3
  msub x5, x4, x3, x0
  add w5, w5, #48
  strb w5, [x1, #-1]!
  mov x0, x4
  cbnz x0, 1b
  sub x2, x2, x1
  adr x3, 2f
  adr x5, 3f
  adr x6, 4f
  sub x4, x5, x3
  sub x6, x6, x5
  stp x3, x4, [sp]
  stp x1, x2, [sp, #16]
  stp x5, x6, [sp, #32]
  mov x0, #2
  mov x1, sp
  mov x2, #3
  mov x8, #66 // writev
  svc #0
  add sp, sp, #64
  brk #1
2: .ascii "{1}"
3: .ascii "{2}"
4: .p2align 2)";

/// Fails unless the flags of \p F promise something.
std::optional<VectorLength> promisedLength(const Function &F) {
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  if (!Range.isValid() || !hasScalableVectors(F))
    return std::nullopt;
  unsigned Least = Range.getVScaleRangeMin();
  bool OrMore = Range.getVScaleRangeMax() != Least;
  if (OrMore && Least == 1)
    return std::nullopt;
  return VectorLength{.Bits = Least * SVEGranuleBits, .OrMore = OrMore};
}

/// Those above 128 bits that machines like \p CPU are known to have.
SmallVector<VectorLength, 3> lengthsOf(StringRef CPU, bool Streaming) {
  constexpr VectorLength Long{.Bits = 512}, Middle{.Bits = 256};
  if (CPU.empty() || CPU == "generic")
    return {Long, Middle};
  if (Streaming || CPU == "a64fx")
    return {Long};
  if (is_contained({"neoverse-v1", "neoverse-512tvb", "fujitsu-monaka"}, CPU))
    return {Middle};
  return {};
}

class ArmLengths final : public LengthRules {
  std::optional<LengthCheck> checkFor(const Function &F) const override {
    std::optional<VectorLength> Length = promisedLength(F);
    if (!Length)
      return std::nullopt;
    return checkOf(*Length, isStreaming(F), *F.getParent());
  }

  SmallVector<VectorLength, 3> lengthsFor(const Function &F) const override {
    if (!hasScalableVectors(F) || promisedLength(F))
      return {};
    SmallVector<VectorLength, 3> Lengths =
        lengthsOf(tunedCPU(F), isStreaming(F));
    // The library's code for any length tests the length at each step.
    if (isStreaming(F) && Lengths.size() > 1 &&
        includesMatrixLibrary(*F.getParent()))
      Lengths.push_back({.Bits = SVEGranuleBits});
    return Lengths;
  }

  void assume(Function &Version, VectorLength Length) const override {
    unsigned Granules = Length.Bits / SVEGranuleBits;
    Version.addFnAttr(Attribute::getWithVScaleRangeArgs(Version.getContext(),
                                                        Granules, Granules));
  }

  StringRef reader(const Function &F) const override {
    return isStreaming(F) ? "rdsvl $0, #1" : "rdvl $0, #1";
  }

  bool isPassedOn(const Function &Caller,
                  const Function &Callee) const override {
    if (isStreaming(Callee))
      return isStreaming(Caller);
    return isStreamingCompatible(Callee) || !mayBeStreaming(Caller);
  }

  ArrayRef<StringLiteral> modeAttributes() const override {
    static constexpr StringLiteral Modes[] = {
        "aarch64_pstate_sm_body", "aarch64_new_za", "aarch64_new_zt0"};
    return Modes;
  }
};

} // namespace

LengthCheck checkOf(VectorLength Length, bool Streaming, const Module &M) {
  auto [Bits, OrMore] = Length;
  StringRef Reader = Streaming ? "rdsvl" : "rdvl";
  std::string Message =
      formatv("lanewise: this code needs {0} vectors of {1} bits{2} "
              "(-msve-{3}vector-bits={1}{4}), but this machine's have ",
              Streaming ? "streaming" : "SVE", Bits, OrMore ? " or more" : "",
              Streaming ? "streaming-" : "", OrMore ? "+" : "");
  return {.Test = formatv("{0} $0, #1\n\tcmp $0, #{1}\n\tb.{2} .+8\n\tbl $1",
                          Reader, Bits / 8, OrMore ? "hs" : "eq"),
          .Constraints = "=r,S,~{cc}",
          .StopName = formatv("__lanewise_needs_{0}_{1}{2}",
                              Streaming ? "streaming" : "sve", Bits,
                              OrMore ? "_or_more" : ""),
          .Stop =
              M.getTargetTriple().isOSLinux()
                  ? formatv(ReportAndTrap, Reader, Message, " bits\\n").str()
                  : "brk #1",
          .StopFeatures = Streaming ? "+sme" : "+sve"};
}

std::optional<unsigned> checkedVScale(Function &F) {
  std::optional<VectorLength> Length = promisedLength(F);
  if (!Length || Length->OrMore ||
      !(isLengthVersion(F) ? isVectorized(F) : generic::hasLengthCheck(F)))
    return std::nullopt;
  return Length->Bits / SVEGranuleBits;
}

const LengthRules &lengthRules() {
  static const ArmLengths Only;
  return Only;
}

} // namespace lanewise::aarch64
