/// \file
/// What `opt` and the linker load, and the names by which `opt` runs each pass
/// or stage alone.

#include "block/transforms/StripLoops.h"
#include "block/transforms/Transforms.h"
#include "lower/Lower.h"
#include "lower/Pass.h"
#include "plugin/Passes.h"
#include "plugin/Pipeline.h"
#include "pssa/DeadCode.h"
#include "roundtrip/Passes.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace lanewise::plugin {
namespace {

/// One stage of the block IR, for `opt`. It leaves nothing that is not needed.
struct SingleStagePass : PassInfoMixin<SingleStagePass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &AM) const {
    block::StageWatcher Stages{.Verify = true};
    Stages.after("parsing", F);
    Stage.Run(F, AM, *Target::of(F, AM));
    pssa::deleteDeadCode(F);
    Stages.after(Stage.Name, F);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  block::Transform Stage;
};

} // namespace

static bool addModulePass(StringRef Name, ModulePassManager &Passes,
                          ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "ripple") {
    Passes.addPass(StandaloneRipplePass());
    Passes.addPass(createModuleToFunctionPassAdaptor(
        lower::LowerPass(FunctionPassManager(), {.Verify = true})));
  } else if (Name == "supervectorize") {
    Passes.addPass(createModuleToFunctionPassAdaptor(
        autovec::SuperVectorizePass(Options::fromEnvironment().Autovec)));
  } else {
    return pssa::addPassByName(Name, Passes);
  }
  return true;
}

static bool addFunctionPass(StringRef Name, FunctionPassManager &Passes,
                            ArrayRef<PassBuilder::PipelineElement>) {
  SmallVector<block::Transform> Stages(block::allTransforms());
  Stages.append({{.Name = "verify",
                  .Run = [](Function &, FunctionAnalysisManager &,
                            const Target &) { return false; }},
                 {.Name = "strip-loops", .Run = block::loopOverStrips},
                 {.Name = "lower",
                  .Run = [](Function &F, FunctionAnalysisManager &,
                            const Target &Machine) {
                    Reporter Silent;
                    return lower::lowerBlocks(F, Machine, lower::Scope::All,
                                              Silent);
                  }}});
  const auto *Found = find_if(Stages, [&](const block::Transform &Stage) {
    return Name == ("block-" + Stage.Name).str();
  });
  if (Found != Stages.end())
    Passes.addPass(SingleStagePass{.Stage = *Found});
  return Found != Stages.end();
}

static void registerPasses(PassBuilder &Builder) {
  if (!FrontEndExtendsPipelines)
    extendPipelines(Builder, Options::fromEnvironment());
  Builder.registerPipelineParsingCallback(addModulePass);
  Builder.registerPipelineParsingCallback(addFunctionPass);
}

} // namespace lanewise::plugin

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {.APIVersion = LLVM_PLUGIN_API_VERSION,
          .PluginName = "Lanewise",
          .PluginVersion = LANEWISE_VERSION,
          .RegisterPassBuilderCallbacks = lanewise::plugin::registerPasses};
}
