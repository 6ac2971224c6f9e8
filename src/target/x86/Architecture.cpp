#include "target/x86/X86.h"

#include "target/x86/AlignSpills.h"
#include "target/x86/ClearLeftovers.h"
#include "target/x86/Faults.h"
#include "target/x86/MaskRegisters.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::x86 {

namespace {

/// The bits of the widest vector that is taken or returned by value.
uint64_t widestVectorOf(const FunctionType *Signature) {
  uint64_t Bits = 0;
  for (const Type *Ty : Signature->subtypes())
    if (isa<FixedVectorType>(Ty))
      Bits = std::max<uint64_t>(Bits, Ty->getPrimitiveSizeInBits());
  return Bits;
}

class X86Architecture final : public Architecture {
  std::unique_ptr<Target>
  targetFor(const Function &F, const TargetTransformInfo &TTI) const override {
    return std::make_unique<X86Target>(F, TTI);
  }

  std::string whyNotCallable(const Function &Caller,
                             const Function &Callee) const override {
    // A vector is split over the widest registers that each side has.
    for (auto [Feature, Bits] : {std::pair("+avx512f", 256U), {"+avx", 128U}})
      if (widestVectorOf(Callee.getFunctionType()) > Bits &&
          hasFeature(Caller, Feature) != hasFeature(Callee, Feature))
        return formatv("passes its vectors in other registers than this "
                       "function; compile both with '{0}', or neither",
                       StringRef(Feature).drop_front());
    return Architecture::whyNotCallable(Caller, Callee);
  }

  bool hasTargetDependentCalls(const Function &F) const override {
    return any_of(instructions(F), [](const Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      return Call && widestVectorOf(Call->getFunctionType()) > 128 &&
             !isa<IntrinsicInst>(Call) &&
             !Call->hasFnAttr(Attribute::AlwaysInline);
    });
  }

  void prepareCall(Function &Caller, Function &Callee) const override {
    // Otherwise a preference for narrow registers would split the vectors.
    AttributeFuncs::updateMinLegalVectorWidthAttr(
        Caller, widestVectorOf(Callee.getFunctionType()));
  }

  std::optional<VariantRules> variantRulesFor(VFISAKind Set) const override {
    switch (Set) {
    case VFISAKind::SSE:
      return VariantRules{.Feature = "+sse2"};
    case VFISAKind::AVX:
      return VariantRules{.Feature = "+avx", .RealBits = 256};
    case VFISAKind::AVX2:
      return VariantRules{
          .Feature = "+avx2", .IntegerBits = 256, .RealBits = 256};
    case VFISAKind::AVX512:
      return VariantRules{.Feature = "+avx512f",
                          .IntegerBits = 512,
                          .RealBits = 512,
                          .Masks = VariantRules::Mask::Bits};
    default:
      return std::nullopt;
    }
  }

  /// Without `simdlen`, GCC gives AVX no more integers than SSE has.
  SmallVector<std::string, 4> variantsBeside(const VFInfo &Own, unsigned,
                                             bool IsReal) const override {
    if (Own.ISA != VFISAKind::SSE || IsReal)
      return {};
    return {"_ZGVc" + Own.VectorName.substr(strlen("_ZGVb"))};
  }

  void addFinalPasses(ModulePassManager &Passes, Place At,
                      OptimizationLevel Level) const override {
    if (At != Place::BeforeLink) {
      protectMaskRegisters();
      Passes.addPass(RevealStoreMasksPass());
    }
    Architecture::addFinalPasses(Passes, At, Level);
    if (At != Place::BeforeLink && Level != OptimizationLevel::O0)
      Passes.addPass(createModuleToFunctionPassAdaptor(AlignSpillsPass()));
    Passes.addPass(createModuleToFunctionPassAdaptor(AvoidFaultsPass()));
    if (At == Place::BeforeLink)
      Passes.addPass(HideStoreMasksPass());
    else
      Passes.addPass(createModuleToFunctionPassAdaptor(ClearLeftoversPass()));
  }
};

} // namespace

const Architecture &architecture() {
  static const X86Architecture Only;
  return Only;
}

} // namespace lanewise::x86
