#include "target/wasm/Counters.h"
#include "target/wasm/Faults.h"
#include "target/wasm/WebAssembly.h"

using namespace llvm;

namespace lanewise::wasm {

namespace {

class WebAssemblyArchitecture final : public Architecture {
  std::unique_ptr<Target>
  targetFor(const Function &F, const TargetTransformInfo &TTI) const override {
    if (!hasFeature(F, "+simd128"))
      return Architecture::targetFor(F, TTI);
    return std::make_unique<WebAssemblyTarget>(F, TTI);
  }

  void addFinalPasses(ModulePassManager &Passes, Place At,
                      OptimizationLevel Level) const override {
    Architecture::addFinalPasses(Passes, At, Level);
    if (At == Place::BeforeBackEnd && Level != OptimizationLevel::O0)
      Passes.addPass(createModuleToFunctionPassAdaptor(NarrowCountersPass()));
    Passes.addPass(
        AvoidFaultsPass{.Unoptimized = Level == OptimizationLevel::O0});
  }
};

} // namespace

const Architecture &architecture() {
  static const WebAssemblyArchitecture Only;
  return Only;
}

} // namespace lanewise::wasm
