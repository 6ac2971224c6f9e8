#include "target/aarch64/Lengths.h"

#include "target/aarch64/AArch64.h"
#include "target/aarch64/za/StoredSums.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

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
  SmallVector<VectorLength, 3> lengthsFor(const Function &F) const override {
    Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
    if (!hasScalableVectors(F) ||
        (Range.isValid() &&
         (Range.getVScaleRangeMin() > 1 || Range.getVScaleRangeMax() == 1)))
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

const LengthRules &lengthRules() {
  static const ArmLengths Only;
  return Only;
}

} // namespace lanewise::aarch64
