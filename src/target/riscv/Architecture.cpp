#include "support/Marks.h"
#include "target/riscv/Faults.h"
#include "target/riscv/Lengths.h"
#include "target/riscv/RISCV.h"
#include "target/riscv/SharedLengths.h"
#include "target/riscv/Tails.h"

using namespace llvm;

namespace lanewise::riscv {

namespace {

class RISCVArchitecture final : public Architecture {
  std::unique_ptr<Target>
  targetFor(const Function &F, const TargetTransformInfo &TTI) const override {
    if (!hasFeature(F, "+v"))
      return Architecture::targetFor(F, TTI);
    return std::make_unique<RISCVTarget>(F, TTI);
  }

  const LengthRules *lengthRules() const override {
    return &riscv::lengthRules();
  }

  std::string whyNotCallable(const Function &Caller,
                             const Function &Callee) const override {
    if (isLengthVersion(Caller) && !isLengthVersion(Callee) &&
        lengthRules()->changesCalls(*Callee.getFunctionType()))
      return "takes its vectors in the registers of another length";
    return Architecture::whyNotCallable(Caller, Callee);
  }

  void addFinalPasses(ModulePassManager &Passes, Place At,
                      OptimizationLevel Level) const override {
    Architecture::addFinalPasses(Passes, At, Level);
    Passes.addPass(createModuleToFunctionPassAdaptor(AvoidFaultsPass()));
    shareVectorLengths();
    if (At == Place::BeforeBackEnd && Level != OptimizationLevel::O0)
      Passes.addPass(createModuleToFunctionPassAdaptor(ShortenTailsPass()));
  }
};

} // namespace

const Architecture &architecture() {
  static const RISCVArchitecture Only;
  return Only;
}

} // namespace lanewise::riscv
