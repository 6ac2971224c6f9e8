#include "target/aarch64/AArch64.h"

#include "target/aarch64/Lengths.h"
#include "target/aarch64/faults/Faults.h"
#include "target/aarch64/faults/ModeChanges.h"
#include "target/aarch64/faults/OddLengths.h"
#include "target/aarch64/faults/StreamingAliases.h"
#include "target/aarch64/faults/StreamingFrames.h"
#include "target/aarch64/faults/Tripwire.h"
#include "target/aarch64/faults/TupleCopies.h"
#include "target/aarch64/passes/MultiVector.h"
#include "target/aarch64/passes/PinPointers.h"
#include "target/aarch64/passes/Scalable.h"
#include "target/aarch64/passes/Unroll.h"
#include "target/aarch64/za/DeepProducts.h"
#include "target/aarch64/za/GroupedRows.h"
#include "target/aarch64/za/LazySaves.h"
#include "target/aarch64/za/StoredSums.h"
#include "target/aarch64/za/VectorSums.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

bool dependsOnMode(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return I.getType()->isScalableTy() || (Call && Call->isInlineAsm()) ||
         (Callee && Callee->isTargetIntrinsic());
}

class AArch64Architecture final : public Architecture {
  std::unique_ptr<Target>
  targetFor(const Function &F, const TargetTransformInfo &TTI) const override {
    return std::make_unique<AArch64Target>(F, TTI);
  }

  const LengthRules *lengthRules() const override {
    return &aarch64::lengthRules();
  }

  std::string whyNotCallable(const Function &Caller,
                             const Function &Callee) const override {
    if (Callee.hasFnAttribute(Attribute::AlwaysInline) && isStreaming(Callee) &&
        !isStreaming(Caller))
      return "needs streaming mode; declare this function "
             "'__arm_locally_streaming' or '__arm_streaming'";
    return Architecture::whyNotCallable(Caller, Callee);
  }

  bool canInline(const Function &Caller,
                 const Function &Callee) const override {
    if (!Architecture::canInline(Caller, Callee) ||
        Callee.hasFnAttribute("aarch64_new_za") ||
        Callee.hasFnAttribute("aarch64_new_zt0"))
      return false;
    return isStreaming(Caller) == isStreaming(Callee) ||
           isStreamingCompatible(Callee) ||
           (isStreaming(Caller) &&
            none_of(instructions(Callee), dependsOnMode));
  }

  void prepareCall(Function &Caller, Function &Callee) const override {
    // Unless forced, the inliner keeps NEON out of streaming mode.
    if (isStreaming(Caller) && !mayBeStreaming(Callee))
      Callee.removeFnAttr(Attribute::AlwaysInline);
  }

  bool isRepeatedOnCalls(Attribute Attr) const override {
    StringRef Name = Attr.isStringAttribute() ? Attr.getKindAsString() : "";
    return Name.starts_with("aarch64_") && !Name.contains("_new_") &&
           !Name.ends_with("_body");
  }

  /// The two modes have a length each.
  bool shareVectorLength(const Function &Caller,
                         const Function &Callee) const override {
    return isStreaming(Caller) == isStreaming(Callee) &&
           !isStreamingCompatible(Callee);
  }

  std::optional<VariantRules> variantRulesFor(VFISAKind Set) const override {
    if (Set == VFISAKind::SVE)
      return VariantRules{.Feature = "+sve",
                          .Masks = VariantRules::Mask::Booleans,
                          .Convention = CallingConv::AArch64_SVE_VectorCall};
    if (Set != VFISAKind::AdvancedSIMD)
      return std::nullopt;
    return VariantRules{.Feature = "+neon",
                        .PadsShortVectors = true,
                        .ResultRegisters = 4,
                        .Masks = VariantRules::Mask::LikeNarrowest,
                        .Convention = CallingConv::AArch64_VectorCall};
  }

  /// With SVE, Clang names none of the variants for NEON.
  SmallVector<std::string, 4>
  variantsBeside(const VFInfo &Own, unsigned Narrowest, bool) const override {
    if (Own.ISA != VFISAKind::SVE)
      return {};
    StringRef Rest = StringRef(Own.VectorName).drop_front(strlen("_ZGVsM"));
    SmallVector<unsigned, 2> Lengths{std::max(2U, 128 / Narrowest)};
    if (!Rest.consume_front("x"))
      Rest.consumeInteger(10, Lengths.front());
    else if (Lengths.front() > 2)
      Lengths.push_back(Lengths.front() / 2);
    SmallVector<std::string, 4> Names;
    for (unsigned Lanes : Lengths)
      for (StringRef Start : {"_ZGVnN", "_ZGVnM"})
        Names.push_back((Start + Twine(Lanes) + Rest).str());
    return Names;
  }

  bool includesMatrixLibrary(const Module &M) const override {
    return aarch64::includesMatrixLibrary(M);
  }
  void finishMatrixLibrary(Module &M) const override { storeSumsWhereShort(M); }

  void noteVectorCode(Function &F, Origin From) const override {
    Architecture::noteVectorCode(F, From);
    if (From == Origin::Ripple)
      offerLoopsForUnrolling(F);
  }

  void addPasses(FunctionPassManager &Passes, Place At,
                 OptimizationLevel Level) const override {
    Architecture::addPasses(Passes, At, Level);
    if (At == Place::Simplified)
      return Passes.addPass(DeepProductsPass());
    if (Level.getSpeedupLevel() >= 2)
      Passes.addPass(UnrollPass());
    if (Level != OptimizationLevel::O0)
      Passes.addPass(AllowOddLengthsPass());
  }

  void addFinalPasses(ModulePassManager &Passes, Place At,
                      OptimizationLevel Level) const override {
    Passes.addPass(createModuleToFunctionPassAdaptor(FinishOddLengthsPass()));
    if (At == Place::BeforeBackEnd)
      Passes.addPass(StreamingFramesPass());
    if (At != Place::BeforeLink) {
      keepValuesAcrossModeChanges();
      Passes.addPass(createModuleToFunctionPassAdaptor(StreamingAliasesPass()));
      Passes.addPass(RemoveTripwirePass());
    }
    Architecture::addFinalPasses(Passes, At, Level);
    Passes.addPass(createModuleToFunctionPassAdaptor(AvoidFaultsPass()));
    Passes.addPass(CommitLazySavesPass());
    if (At == Place::BeforeLink) {
      Passes.addPass(LayTripwirePass());
    } else if (Level != OptimizationLevel::O0) {
      orderTupleCopies();
      FunctionPassManager ForSVE;
      ForSVE.addPass(VectorSumsPass());
      ForSVE.addPass(GroupedRowsPass());
      ForSVE.addPass(PinPointersPass());
      ForSVE.addPass(ScalablePass());
      ForSVE.addPass(MultiVectorPass());
      Passes.addPass(createModuleToFunctionPassAdaptor(std::move(ForSVE)));
    } else if (At == Place::BeforeBackEnd) {
      Passes.addPass(createModuleToFunctionPassAdaptor(AvoidGlobalISelPass()));
    }
  }
};

} // namespace

const Architecture &architecture() {
  static const AArch64Architecture Only;
  return Only;
}

} // namespace lanewise::aarch64
