/// \file
/// What `-fplugin=` loads: an action that runs before Clang's own, and sets up
/// the front end and the pipeline for it.

#include "plugin/BodyLocals.h"
#include "plugin/CandidateDecls.h"
#include "plugin/CapturedBlocks.h"
#include "plugin/ClangDiagnostics.h"
#include "plugin/OpenMPDirectives.h"
#include "plugin/Pipeline.h"
#include "plugin/ReadSource.h"
#include "plugin/SimdClauses.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm-c/Core.h"

using namespace clang;

namespace lanewise::plugin {

/// Clang applies neither -w nor -Werror to a plugin's warnings.
static DiagnosticsEngine::Level warningLevel(const DiagnosticsEngine &Engine,
                                             const Options &Opts) {
  if (!Opts.ShowWarnings || Engine.getIgnoreAllWarnings())
    return DiagnosticsEngine::Ignored;
  return Opts.WarningsAreErrors.value_or(Engine.getWarningsAsErrors())
             ? DiagnosticsEngine::Error
             : DiagnosticsEngine::Warning;
}

/// Makes Clang attach a source location to each instruction, if it would not.
static bool trackLocations(CodeGenOptions &CodeGen) {
  // Clang tracks them for gcov, whatever the level of debug information.
  bool ForGCov =
      !CodeGen.CoverageNotesFile.empty() || !CodeGen.CoverageDataFile.empty();
  if (CodeGen.getDebugInfo() != llvm::codegenoptions::NoDebugInfo || ForGCov ||
      CodeGen.DisableLLVMPasses)
    return false;
  CodeGen.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  return true;
}

static void setUp(CompilerInstance &CI, Options Opts) {
  Preprocessor &PP = CI.getPreprocessor();
  PP.setPredefines("#define __RIPPLE__ 1\n" + PP.getPredefines());
  watchOpenMPDirectives(PP);

  setRippleWarningLevel(warningLevel(CI.getDiagnostics(), Opts));
  Opts.Ripple.Sink = sinkInto(CI.getDiagnostics());
  Opts.Ripple.RegroupsSums =
      CI.getLangOpts().getDefaultFPContractMode() != LangOptions::FPM_Off;
  Opts.ReadSource = [&CI] { return readSource(CI); };
  Opts.OpenOutput = [&CI] { return CI.createDefaultOutputFile(false); };

  CodeGenOptions &CodeGen = CI.getCodeGenOpts();
  Opts.StripLocations = trackLocations(CodeGen);
  Opts.EmitsIR = llvm::is_contained({frontend::EmitBC, frontend::EmitLLVM},
                                    CI.getFrontendOpts().ProgramAction);
  // Remarks quote the source.
  CodeGen.ClearASTBeforeBackend = false;
  FrontEndExtendsPipelines = true;
  Opts.Autovec.Loops &= CodeGen.VectorizeLoop;
  Opts.Autovec.Statements &= CodeGen.VectorizeLoop && CodeGen.VectorizeSLP;
  CodeGen.PassBuilderCallbacks.emplace_back(
      [Opts, &CodeGen](llvm::PassBuilder &Builder) {
        // The IR exists by now, and the back end must see what the user chose.
        if (Opts.StripLocations)
          CodeGen.setDebugInfo(llvm::codegenoptions::NoDebugInfo);
        extendPipelines(Builder, Opts);
      });
}

namespace {

class LanewiseAction : public PluginASTAction {
public:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &CI,
                 const std::vector<std::string> &Args) override {
    DiagnosticsEngine &Engine = CI.getDiagnostics();
    for (const std::string &Arg : Args)
      if (!Opts.apply(Arg))
        Engine.Report(Engine.getCustomDiagID(
            DiagnosticsEngine::Error, "unknown Lanewise plugin argument '%0'"))
            << Arg;
    return true;
  }

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    setUp(CI, Opts);
    std::vector<std::unique_ptr<ASTConsumer>> Consumers;
    Consumers.push_back(createBodyLocalTagger());
    Consumers.push_back(createSimdClauseTagger());
    Consumers.push_back(createCapturedBlockInliner());
    Consumers.push_back(createCandidateKeeper(CI));
    return std::make_unique<MultiplexConsumer>(std::move(Consumers));
  }

private:
  Options Opts;
};

} // namespace

static const FrontendPluginRegistry::Add<LanewiseAction>
    Registration("lanewise", "vectorizes C and C++");

} // namespace lanewise::plugin

/// The static analyzer, and so clang-tidy, takes every plugin for one of its
/// own, and warns unless it finds its exact version here.
extern "C" {
// NOLINTNEXTLINE(readability-identifier-naming)
char clang_analyzerAPIVersionString[32];
}

__attribute__((constructor)) static void greetAnalyzer() {
  unsigned Major = 0, Minor = 0, Patch = 0;
  LLVMGetVersion(&Major, &Minor, &Patch);
  std::snprintf(clang_analyzerAPIVersionString,
                sizeof clang_analyzerAPIVersionString, "%u.%u.%u", Major, Minor,
                Patch);
}
