#include "autovec/Pass.h"

#include "autovec/Lengths.h"
#include "autovec/Notes.h"
#include "autovec/nests/Commit.h"
#include "autovec/plan/Baseline.h"
#include "autovec/plan/ShortRows.h"
#include "autovec/rewrites/PackBits.h"
#include "autovec/rewrites/Rewrites.h"
#include "autovec/statements/Pack.h"
#include "autovec/straight/Pack.h"
#include "block/transforms/Transforms.h"
#include "lower/Pass.h"
#include "support/CrashNote.h"
#include "support/Marks.h"
#include "support/Passes.h"
#include "support/Sanitizers.h"
#include "target/Architecture.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/Sink.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// On a version that the pass has vectorized ahead of its turn.
constexpr StringLiteral DoneAttr = "lanewise.done";

std::optional<Reason> whyOffLimits(const Function &F, const Target &Machine,
                                   const Options &Opts) {
  if (Opts.Selected.skips(F))
    return Reason::Off;
  if (F.hasOptSize())
    return Reason::ForSize;
  if (F.hasFnAttribute(Attribute::StrictFP))
    return Reason::StrictReals;
  if (!mayReadGaps(F))
    return Reason::Sanitizer;
  if (F.hasFnAttribute(Attribute::NoImplicitFloat) ||
      !Machine.vectorizesPlainCode() || Machine.registerBits() < 128 ||
      F.getDataLayout().isBigEndian())
    return Reason::Machine;
  return std::nullopt;
}

bool vectorizeLoops(Function &F, FunctionAnalysisManager &AM,
                    const Target &Machine, const Options &Opts,
                    decltype(planLoops) Plan) {
  if (AM.getResult<LoopAnalysis>(F).empty())
    return false;
  Analyses With(F, AM);
  std::vector<LoopPlan> Plans = Plan(With, Machine, Opts, AM);
  if (Plans.empty())
    return false;
  commitPlans(Plans, With, Machine, Opts.Stages.Verify);
  Machine.reserveRegisters(F);
  return true;
}

enum class Outcome : uint8_t { Unchanged, Changed, HasVectorLoops };

Outcome vectorize(Function &F, FunctionAnalysisManager &AM,
                  const Options &Opts) {
  std::unique_ptr<Target> Machine = Target::of(F, AM, Target::Width::Preferred);
  auto Finish = [&](Reporter Remarks) {
    markVectorized(F);
    Architecture::of(F).noteVectorCode(F, Origin::Automatic);
    finishVectorCode(F, AM, *Machine, std::move(Remarks), Opts.Stages);
  };
  auto Pack = [&](Lying Which) {
    bool Packed =
        Opts.Statements && packStatements(F, AM, *Machine, Opts, Which);
    if (Packed)
      Finish({});
    return Packed;
  };
  priceLoops(F, AM, Opts.Priced,
             [&](Loop &L) { return bestTimeOf(L, AM, *Machine, Opts); });
  bool Changed = false;
  if (Opts.Statements && !Opts.OnlyDeferred) {
    Changed = packBits(F, AM, *Machine, Opts);
    if (Changed)
      Finish({});
    Changed |= straight::packStraightCode(F, AM, *Machine, Opts);
  }
  if (Changed)
    AM.invalidate(F, PreservedAnalyses::none());
  Changed |= Opts.Loops && !Opts.OnlyDeferred &&
             vectorizeLoops(F, AM, *Machine, Opts, planShortRows);
  if (Changed)
    Finish({});
  // Loops that each store one field gain more from being fused than from lanes
  // of their own.
  Changed |= Pack(Lying::InSiblingLoops);
  Changed |=
      Opts.Loops && !Opts.OnlyDeferred && rewriteLoops(F, AM, *Machine, Opts);
  bool HasLoops =
      Opts.Loops && vectorizeLoops(F, AM, *Machine, Opts, planLoops);
  if (HasLoops) {
    Finish(Reporter(F, AutomaticRemarks));
    // This takes the checks out of the way of short runs.
    runPass(SinkingPass(), F, AM);
  }
  Changed |= Pack(Lying::SideBySide);
  if (HasLoops)
    return Outcome::HasVectorLoops;
  return Changed ? Outcome::Changed : Outcome::Unchanged;
}

/// Vectorizes the \p Versions of a function whose own outcome is \p Own. Unless
/// that has vector loops, the first version with none goes, with all shorter
/// ones.
void keepGainful(LengthVersions &Versions, Outcome Own,
                 FunctionAnalysisManager &AM, const Options &Opts) {
  bool LongerGains = true;
  erase_if(Versions, [&](const LengthVersion &Version) {
    Function &F = *Version.Fn;
    if (LongerGains)
      LongerGains = vectorize(F, AM, Opts) == Outcome::HasVectorLoops ||
                    Own == Outcome::HasVectorLoops;
    F.addFnAttr(DoneAttr);
    AM.clear(F, F.getName());
    if (!LongerGains)
      F.eraseFromParent();
    return !LongerGains;
  });
}

} // namespace

PreservedAnalyses NoteOffPass::run(Function &F,
                                   FunctionAnalysisManager &AM) const {
  noteOffLimits(F, Reason::Off);
  priceLoops(F, AM, Priced, [&](Loop &L) {
    return scalarTimeOf(L, Analyses(F, AM),
                        *Target::of(F, AM, Target::Width::Preferred), AM);
  });
  return PreservedAnalyses::all();
}

void finishVectorCode(Function &F, FunctionAnalysisManager &AM,
                      const Target &Machine, Reporter Remarks,
                      block::StageWatcher Stages) {
  block::StageWatcher{.Verify = Stages.Verify}.after("widen", F);
  block::tidyUp(F, AM);
  Stages.after("widen", F);
  lower::finishBlocks(F, AM, Machine, lower::Scope::Connected, Remarks, Stages,
                      [&] { block::tidyUp(F, AM); });
  // LLVM's passes for hoisting have run already.
  LoopPassManager OnLoops;
  OnLoops.addPass(LoopRotatePass());
  OnLoops.addPass(LICMPass(LICMOptions()));
  FunctionPassManager Passes;
  Passes.addPass(createFunctionToLoopPassAdaptor(std::move(OnLoops),
                                                 /*UseMemorySSA=*/true));
  Passes.run(F, AM);
}

PreservedAnalyses SuperVectorizePass::run(Function &F,
                                          FunctionAnalysisManager &AM) const {
  if (F.hasFnAttribute(DoneAttr)) {
    F.removeFnAttr(DoneAttr);
    return PreservedAnalyses::all();
  }
  if (std::optional<Reason> Why =
          whyOffLimits(F, *Target::of(F, AM, Target::Width::Preferred), Opts)) {
    noteOffLimits(F, *Why);
    return PreservedAnalyses::all();
  }
  CrashNote Note(F, CrashNote::In::Automatic);
  if (Opts.CrashesForTest)
    abort();
  LengthVersions Versions;
  if (Opts.Loops && Opts.LengthVersions)
    Versions = copyIfWorthLengths(F, AM);
  Outcome Own = vectorize(F, AM, Opts);
  keepGainful(Versions, Own, AM, Opts);
  if (!Versions.empty())
    chooseOnEntry(F, Versions);
  return Own == Outcome::Unchanged && Versions.empty()
             ? PreservedAnalyses::all()
             : PreservedAnalyses::none();
}

} // namespace lanewise::autovec
