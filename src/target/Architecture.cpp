#include "target/Architecture.h"

#include "target/aarch64/AArch64.h"
#include "target/generic/HoistedExtensions.h"
#include "target/generic/LengthChecks.h"
#include "target/generic/ThawLoads.h"
#include "target/generic/WideMasks.h"
#include "target/riscv/RISCV.h"
#include "target/wasm/WebAssembly.h"
#include "target/x86/X86.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise {

const Architecture &Architecture::of(const Module &M) {
  static const Architecture Unknown;
  if (M.getTargetTriple().isX86())
    return x86::architecture();
  if (M.getTargetTriple().isAArch64())
    return aarch64::architecture();
  if (M.getTargetTriple().isRISCV())
    return riscv::architecture();
  if (M.getTargetTriple().isWasm())
    return wasm::architecture();
  return Unknown;
}

std::string Architecture::whyNotCallable(const Function &Caller,
                                         const Function &Callee) const {
  // LLVM inlines such a function without asking whether it can.
  StringRef Feature = missingFeature(Caller, Callee);
  if (Feature.empty() || !Callee.hasFnAttribute(Attribute::AlwaysInline))
    return {};
  return formatv("is 'always_inline' and needs the target feature '{0}', "
                 "which this function lacks",
                 Feature);
}

bool Architecture::canInline(const Function &Caller,
                             const Function &Callee) const {
  return missingFeature(Caller, Callee).empty();
}

void Architecture::noteVectorCode(Function &F, Origin From) const {
  switch (From) {
  case Origin::Ripple:
    return generic::checkLengthOnEntry(F);
  case Origin::Lowered:
    return generic::checkLengthUnlessChecked(F);
  case Origin::Automatic:
    return generic::checkLengthBeforeVectors(F);
  }
}

void Architecture::addPasses(FunctionPassManager &Passes, Place At,
                             OptimizationLevel) const {
  if (At == Place::Simplified && lengthRules())
    Passes.addPass(generic::HoistLengthChecksPass());
}

void Architecture::addFinalPasses(ModulePassManager &Passes, Place At,
                                  OptimizationLevel Level) const {
  if (lengthRules())
    Passes.addPass(generic::FinishLengthChecksPass());
  if (At == Place::BeforeLink)
    return;
  generic::distrustHoistedExtensions();
  if (Level != OptimizationLevel::O0)
    Passes.addPass(createModuleToFunctionPassAdaptor(generic::WideMasksPass()));
  Passes.addPass(createModuleToFunctionPassAdaptor(generic::ThawLoadsPass()));
}

PreservedAnalyses ArchitecturePasses::run(Function &F,
                                          FunctionAnalysisManager &AM) const {
  FunctionPassManager Passes;
  Architecture::of(F).addPasses(Passes, At, Level);
  return Passes.run(F, AM);
}

PreservedAnalyses ArchitecturePasses::run(Module &M,
                                          ModuleAnalysisManager &AM) const {
  ModulePassManager Passes;
  Architecture::of(M).addFinalPasses(Passes, At, Level);
  return Passes.run(M, AM);
}

bool isBuiltIn(const Function &F) { return F.hasFnAttribute("dontcall-error"); }

std::string whyNotCallable(const Function &Caller, const Function &Callee) {
  return isBuiltIn(Callee)
             ? ""
             : Architecture::of(Caller).whyNotCallable(Caller, Callee);
}

static SmallVector<StringRef> featuresOf(const Function &F) {
  return to_vector(
      split(F.getFnAttribute("target-features").getValueAsString(), ','));
}

StringRef missingFeature(const Function &F, const Function &User) {
  SmallVector<StringRef> Available = featuresOf(F);
  for (StringRef Needed : featuresOf(User))
    if (Needed.starts_with("+") && !is_contained(Available, Needed))
      return Needed.drop_front();
  return {};
}

} // namespace lanewise
