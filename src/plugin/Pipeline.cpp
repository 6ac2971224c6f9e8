/// \file
/// The pipeline, and the names by which `opt` runs each pass alone.

#include "plugin/Pipeline.h"

#include "pssa/Passes.h"
#include "simd/Marks.h"
#include "simd/refine/Refine.h"
#include "simd/refine/ShortLoops.h"
#include "simd/safeguards/BackEndFaults.h"
#include "simd/safeguards/LazySaves.h"
#include "simd/safeguards/LinkTime.h"
#include "simd/safeguards/LoopVectorizerFaults.h"
#include "simd/safeguards/StreamingFrames.h"
#include "simd/safeguards/VectorLength.h"
#include "simd/strips/Strips.h"
#include "simd/tune/Gathers.h"
#include "simd/tune/MultiVector.h"
#include "simd/tune/Scalable.h"
#include "simd/tune/Spills.h"
#include "simd/tune/Unroll.h"
#include "simd/tune/Walks.h"
#include "simd/tune/WideMasks.h"
#include "superword/LinkTime.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"

using namespace llvm;

namespace lanewise::plugin {
namespace {

/// Leaves the module as Clang would have emitted it without tracking locations.
struct StripLocationsPass : PassInfoMixin<StripLocationsPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    StripDebugInfo(M);
    if (NamedMDNode *Flags = M.getModuleFlagsMetadata()) {
      SmallVector<MDNode *> All(Flags->operands());
      Flags->clearOperands();
      for (MDNode *Flag : All)
        if (!Flag->getOperand(1).equalsStr("Debug Info Version"))
          Flags->addOperand(Flag);
    }
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

/// RipplePass where there is no front end to show its diagnostics.
struct StandaloneRipplePass : PassInfoMixin<StandaloneRipplePass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM) {
    ripple::Options Opts = Options::fromEnvironment().Ripple;
    Opts.Sink = [&](const ripple::Diagnostic &D) {
      std::string Text = describe(D.Main, "");
      for (const ripple::Message &Note : D.Notes)
        Text += "\n" + describe(Note, "note: ");
      bool IsError = D.Level == ripple::Diagnostic::Severity::Error;
      M.getContext().diagnose(
          DiagnosticInfoGeneric(Text, IsError ? DS_Error : DS_Warning));
    };
    return ripple::RipplePass(Opts).run(M, AM);
  }
  static bool isRequired() { return true; }

private:
  static std::string describe(const ripple::Message &M, StringRef Label) {
    std::string Text;
    raw_string_ostream OS(Text);
    M.Where.print(OS);
    OS << (M.Where ? ": " : "") << Label << M.Text;
    return Text;
  }
};

} // namespace

bool FrontEndExtendsPipelines = false;

static bool vectorizesAt(OptimizationLevel Level, const Options &Opts) {
  return Opts.SuperVectorize && Level.getSpeedupLevel() >= 2 &&
         Level.getSizeLevel() == 0;
}

static void addVectorizer(FunctionPassManager &Passes, OptimizationLevel Level,
                          const Options &Opts) {
  if (!vectorizesAt(Level, Opts))
    return;
  // Marks the calls that -fveclib covers, as LLVM is about to.
  Passes.addPass(InjectTLIMappings());
  Passes.addPass(superword::SuperVectorizePass(Opts.Superword));
}

/// What right results depend on. They follow each run of the optimizer.
static void addSafeguards(ModulePassManager &Passes) {
  Passes.addPass(createModuleToFunctionPassAdaptor(simd::BackEndFaultsPass()));
  Passes.addPass(simd::FinishLengthChecksPass());
  Passes.addPass(simd::CommitLazySavesPass());
}

/// Makes bitcode that does not count on the linker's loading the plugin.
static void addPassesBeforeLink(ModulePassManager &Passes,
                                OptimizationLevel Level,
                                ThinOrFullLTOPhase Phase, const Options &Opts) {
  FunctionPassManager OnFunctions;
  // That pipeline ends before the place of the vectorizers.
  if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink)
    addVectorizer(OnFunctions, Level, Opts);
  if (vectorizesAt(Level, Opts) && Opts.Superword.Loops)
    OnFunctions.addPass(superword::DeferLoopsPass());
  if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink &&
      Level != OptimizationLevel::O0)
    OnFunctions.addPass(simd::LoopVectorizerFaultsPass{
        .Pass = superword::PassName, .BeforeLink = true});
  Passes.addPass(createModuleToFunctionPassAdaptor(std::move(OnFunctions)));
  addSafeguards(Passes);
  Passes.addPass(simd::TakePrecautionsPass());
}

static void addPassesBeforeBackEnd(ModulePassManager &Passes,
                                   OptimizationLevel Level, bool IsFinal) {
  if (IsFinal)
    Passes.addPass(simd::StreamingFramesPass());
  Passes.addPass(simd::LiftPrecautionsPass());
  if (Level != OptimizationLevel::O0) {
    Passes.addPass(createModuleToFunctionPassAdaptor(simd::FitGathersPass()));
    Passes.addPass(createModuleToFunctionPassAdaptor(simd::WideMasksPass()));
    Passes.addPass(createModuleToFunctionPassAdaptor(simd::AlignSpillsPass()));
  }
  Passes.addPass(createModuleToFunctionPassAdaptor(simd::ThawLoadsPass()));
  addSafeguards(Passes);
  if (Level == OptimizationLevel::O0)
    return;
  FunctionPassManager ForSVE;
  ForSVE.addPass(simd::PinPointersPass());
  ForSVE.addPass(simd::ScalablePass());
  ForSVE.addPass(simd::MultiVectorPass());
  Passes.addPass(createModuleToFunctionPassAdaptor(std::move(ForSVE)));
}

void extendPipelines(PassBuilder &Builder, const Options &Opts) {
  // A linker's pipelines are those that have no start.
  auto InLinker = std::make_shared<bool>(true);

  // Ripple comes before any optimizer, at every level: merging two stores or
  // folding a lane's index would change shapes.
  Builder.registerPipelineStartEPCallback(
      [Opts, InLinker](ModulePassManager &Passes, OptimizationLevel) {
        *InLinker = false;
        if (Opts.Ripple.Sink)
          Passes.addPass(ripple::RipplePass(Opts.Ripple));
        else
          Passes.addPass(StandaloneRipplePass());
        if (Opts.StripLocations && !Opts.EmitPSSA)
          Passes.addPass(StripLocationsPass());
      });

  Builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager &Passes, OptimizationLevel Level) {
        if (Level != OptimizationLevel::O0)
          Passes.addPass(simd::ShortLoopsPass());
      });

  // By then a function has its callees inlined and its loops rotated.
  Builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel Level) {
        Passes.addPass(simd::RenewMarkPass());
        Passes.addPass(simd::HoistLengthChecksPass());
        if (Level != OptimizationLevel::O0)
          Passes.addPass(simd::StripsPass());
      });

  Builder.registerOptimizerEarlyEPCallback([Opts](ModulePassManager &Passes,
                                                  OptimizationLevel Level,
                                                  ThinOrFullLTOPhase) {
    Passes.addPass(createModuleToFunctionPassAdaptor(
        simd::RefinePass{.Optimize = Level != OptimizationLevel::O0,
                         .Pass = "ripple",
                         .Verify = Opts.Ripple.Verify}));
  });

  // The round trip sees the code much as a vectorizer would: inlined and
  // simplified, but not yet vectorized or unrolled.
  if (Opts.PSSARoundTrip || Opts.EmitPSSA)
    Builder.registerOptimizerEarlyEPCallback([Opts](ModulePassManager &Passes,
                                                    OptimizationLevel,
                                                    ThinOrFullLTOPhase) {
      pssa::RoundTripPass Pass;
      Pass.Verify = Opts.Ripple.Verify;
      if (Opts.EmitPSSA)
        Pass.OpenListing = Opts.OpenOutput;
      Passes.addPass(std::move(Pass));
    });

  // LLVM's own vectorizers come next, and take what this one leaves them.
  Builder.registerVectorizerStartEPCallback(
      [Opts, InLinker](FunctionPassManager &Passes, OptimizationLevel Level) {
        addVectorizer(Passes, Level, *InLinker ? Options::forLinker() : Opts);
        if (Level.getSpeedupLevel() >= 2)
          Passes.addPass(simd::UnrollPass());
        if (Level != OptimizationLevel::O0)
          Passes.addPass(
              simd::LoopVectorizerFaultsPass{.Pass = superword::PassName});
      });

  Builder.registerOptimizerLastEPCallback([Opts](ModulePassManager &Passes,
                                                 OptimizationLevel Level,
                                                 ThinOrFullLTOPhase Phase) {
    if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
        Phase == ThinOrFullLTOPhase::FullLTOPreLink)
      addPassesBeforeLink(Passes, Level, Phase, Opts);
    else
      addPassesBeforeBackEnd(Passes, Level, !Opts.EmitsIR);
    if (Opts.Ripple.Verify)
      Passes.addPass(VerifierPass());
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        addPassesBeforeBackEnd(Passes, Level, /*IsFinal=*/true);
      });
}

static bool addModulePass(StringRef Name, ModulePassManager &Passes,
                          ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "ripple") {
    Passes.addPass(StandaloneRipplePass());
    Passes.addPass(
        createModuleToFunctionPassAdaptor(simd::RefinePass{.Optimize = false}));
  } else if (Name == "supervectorize") {
    Passes.addPass(createModuleToFunctionPassAdaptor(
        superword::SuperVectorizePass(Options::fromEnvironment().Superword)));
  } else {
    return pssa::addPassByName(Name, Passes);
  }
  return true;
}

static void registerPasses(PassBuilder &Builder) {
  if (!FrontEndExtendsPipelines)
    extendPipelines(Builder, Options::fromEnvironment());
  Builder.registerPipelineParsingCallback(addModulePass);
}

} // namespace lanewise::plugin

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {.APIVersion = LLVM_PLUGIN_API_VERSION,
          .PluginName = "Lanewise",
          .PluginVersion = LANEWISE_VERSION,
          .RegisterPassBuilderCallbacks = lanewise::plugin::registerPasses};
}
