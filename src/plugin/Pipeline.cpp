/// \file
/// The pipeline. LLVM has places at which a plugin may add passes; each has a
/// function here, and they are in the order in which they run.

#include "plugin/Pipeline.h"

#include "autovec/LinkTime.h"
#include "autovec/LoopVectorizerFaults.h"
#include "autovec/openmp/Clauses.h"
#include "autovec/openmp/SimdBodies.h"
#include "autovec/rewrites/MinMaxElement.h"
#include "block/transforms/ShortLoops.h"
#include "lower/Pass.h"
#include "plugin/Passes.h"
#include "plugin/StaleReads.h"
#include "plugin/UnrolledDifferences.h"
#include "report/Journal.h"
#include "report/Pass.h"
#include "roundtrip/Passes.h"
#include "support/Marks.h"
#include "target/Architecture.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/StripDeadPrototypes.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"

using namespace llvm;

namespace lanewise::plugin {

bool FrontEndExtendsPipelines = false;

namespace {

class Pipeline {
public:
  Pipeline(PassBuilder &Builder, Options Opts)
      : Builder(Builder), Opts(std::move(Opts)) {}

  /// Ripple becomes block IR before any optimizer runs, at every level: merging
  /// two stores or folding a lane's index would change shapes.
  void atStart(ModulePassManager &Passes, OptimizationLevel Level) {
    InLinker = false;
    Passes.addPass(report::OpenJournalPass{.ReadSource = Opts.ReadSource});
    Passes.addPass(autovec::ReadClausesPass());
    ripple::Options Ripple = Opts.Ripple;
    Ripple.LengthVersions &= !Level.isOptimizingForSize();
    if (Ripple.Sink)
      Passes.addPass(ripple::RipplePass(Ripple));
    else
      Passes.addPass(
          StandaloneRipplePass{.LengthVersions = Ripple.LengthVersions});
    bool Vectorizes = vectorizesAt(Level, Opts) && Opts.Autovec.Loops;
    Passes.addPass(autovec::SimdBodiesPass{.Vectorizes = Vectorizes,
                                           .Selected = Opts.Autovec.Selected});
    if (Vectorizes)
      Passes.addPass(createModuleToFunctionPassAdaptor(
          autovec::MinMaxElementPass{.Selected = Opts.Autovec.Selected}));
    if (Opts.StripLocations && !Opts.EmitPSSA &&
        !Opts.Autovec.Selected.isBisecting())
      Passes.addPass(StripLocationsPass{.UnlessNeeded = true});
  }

  /// LLVM inlines and simplifies, whole blocks at a time.
  void whileSimplifying(LoopPassManager &Passes, OptimizationLevel Level) {
    // These are LLVM's own limits.
    if (Level != OptimizationLevel::O0)
      Passes.addPass(block::ShortLoopsPass{
          .MaxSize = Level.getSpeedupLevel() > 2 ? 300U : 150U});
  }

  /// By now a function has its callees inlined and its loops rotated.
  void onceSimplified(FunctionPassManager &Passes, OptimizationLevel Level) {
    Passes.addPass(RenewMarkPass());
    Passes.addPass(ArchitecturePasses{.At = Place::Simplified, .Level = Level});
  }

  /// Ripple's block IR is transformed, and lowered to registers.
  void beforeOptimizing(ModulePassManager &Passes, OptimizationLevel Level,
                        ThinOrFullLTOPhase Phase) {
    if (Opts.Autovec.Priced.Line != 0)
      Passes.addPass(report::FocusPass{.Line = Opts.Autovec.Priced.Line});
    if (!InLinker)
      Passes.addPass(createModuleToFunctionPassAdaptor(lower::LowerPass(
          Level == OptimizationLevel::O0
              ? FunctionPassManager()
              : Builder.buildFunctionSimplificationPipeline(Level, Phase),
          Opts.Ripple.Stages)));
    // The round trip sees the code much as a vectorizer would.
    if (Opts.PSSARoundTrip || Opts.EmitPSSA) {
      pssa::RoundTripPass Pass;
      Pass.Verify = Opts.Ripple.Stages.Verify;
      if (Opts.EmitPSSA)
        Pass.OpenListing = Opts.OpenOutput;
      Passes.addPass(std::move(Pass));
    }
  }

  /// Plain code becomes block IR, and goes the same way. LLVM's own vectorizers
  /// come next, and take what is left.
  void beforeVectorizers(FunctionPassManager &Passes, OptimizationLevel Level) {
    if (Opts.RecordLoops)
      Passes.addPass(report::CountWorkPass());
    addVectorizer(Passes, Level, InLinker ? Options::forLinker() : Opts);
    Passes.addPass(
        ArchitecturePasses{.At = Place::BeforeVectorizers, .Level = Level});
    if (Level != OptimizationLevel::O0)
      Passes.addPass(
          autovec::LoopVectorizerFaultsPass{.Pass = AutomaticRemarks});
  }

  /// Only now is it known what has become of a loop.
  void afterVectorizers(FunctionPassManager &Passes, OptimizationLevel) {
    Passes.addPass(report::GiveVerdictsPass{.Records = Opts.RecordLoops});
  }

  /// The target has the last word before the back end.
  void atEnd(ModulePassManager &Passes, OptimizationLevel Level,
             ThinOrFullLTOPhase Phase) {
    if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
        Phase == ThinOrFullLTOPhase::FullLTOPreLink)
      beforeLink(Passes, Level, Phase);
    else
      Passes.addPass(ArchitecturePasses{
          .At = Opts.EmitsIR ? Place::BeforeOutput : Place::BeforeBackEnd,
          .Level = Level});
    if (Opts.StripLocations && !InLinker)
      Passes.addPass(StripLocationsPass());
    if (Opts.Ripple.Stages.Verify)
      Passes.addPass(VerifierPass());
  }

  /// Likewise after a full link-time optimization.
  void afterLink(ModulePassManager &Passes, OptimizationLevel Level) {
    Passes.addPass(
        ArchitecturePasses{.At = Place::BeforeBackEnd, .Level = Level});
  }

private:
  static bool vectorizesAt(OptimizationLevel Level, const Options &Opts) {
    return Opts.SuperVectorize && Level.getSpeedupLevel() >= 2 &&
           Level.getSizeLevel() == 0;
  }

  static void addVectorizer(FunctionPassManager &Passes,
                            OptimizationLevel Level, const Options &Opts) {
    if (!vectorizesAt(Level, Opts) ||
        !(Opts.Autovec.Loops || Opts.Autovec.Statements))
      return Passes.addPass(
          autovec::NoteOffPass{.Priced = Opts.Autovec.Priced});
    // Marks the calls that -fveclib covers, as LLVM is about to.
    Passes.addPass(InjectTLIMappings());
    Passes.addPass(autovec::SuperVectorizePass(Opts.Autovec));
  }

  /// Makes bitcode that does not count on the linker's loading the plugin.
  void beforeLink(ModulePassManager &Passes, OptimizationLevel Level,
                  ThinOrFullLTOPhase Phase) const {
    FunctionPassManager OnFunctions;
    // That pipeline ends before the place of the vectorizers.
    if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink) {
      addVectorizer(OnFunctions, Level, Opts);
      OnFunctions.addPass(report::GiveVerdictsPass{.BeforeLink = true});
    }
    if (vectorizesAt(Level, Opts) && Opts.Autovec.Loops)
      OnFunctions.addPass(autovec::DeferLoopsPass());
    if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink &&
        Level != OptimizationLevel::O0)
      OnFunctions.addPass(autovec::LoopVectorizerFaultsPass{
          .Pass = AutomaticRemarks, .BeforeLink = true});
    OnFunctions.addPass(AvoidStaleReadsInLinkerPass());
    Passes.addPass(createModuleToFunctionPassAdaptor(std::move(OnFunctions)));
    // Lowering leaves the declarations of the block IR's operations.
    Passes.addPass(StripDeadPrototypesPass());
    Passes.addPass(ArchitecturePasses{.At = Place::BeforeLink, .Level = Level});
  }

  PassBuilder &Builder;
  Options Opts;
  /// A linker's pipelines are those that have no start.
  bool InLinker = true;
};

} // namespace

void extendPipelines(PassBuilder &Builder, const Options &Opts) {
  auto At = [Own = std::make_shared<Pipeline>(Builder, Opts)](auto Place) {
    return std::bind_front(Place, Own);
  };
  Builder.registerPipelineStartEPCallback(At(&Pipeline::atStart));
  Builder.registerLateLoopOptimizationsEPCallback(
      At(&Pipeline::whileSimplifying));
  Builder.registerScalarOptimizerLateEPCallback(At(&Pipeline::onceSimplified));
  Builder.registerOptimizerEarlyEPCallback(At(&Pipeline::beforeOptimizing));
  Builder.registerVectorizerStartEPCallback(At(&Pipeline::beforeVectorizers));
  Builder.registerVectorizerEndEPCallback(At(&Pipeline::afterVectorizers));
  Builder.registerOptimizerLastEPCallback(At(&Pipeline::atEnd));
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      At(&Pipeline::afterLink));
  if (auto *Callbacks = Builder.getPassInstrumentationCallbacks()) {
    avoidStaleReads(*Callbacks);
    unrollDifferencesAsSums(*Callbacks);
  }
}

} // namespace lanewise::plugin
