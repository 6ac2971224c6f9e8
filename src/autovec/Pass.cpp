#include "autovec/Pass.h"

#include "autovec/nests/Commit.h"
#include "autovec/plan/ShortRows.h"
#include "autovec/rewrites/PackBits.h"
#include "autovec/rewrites/Rewrites.h"
#include "autovec/statements/Pack.h"
#include "autovec/straight/Pack.h"
#include "block/transforms/Transforms.h"
#include "lower/Pass.h"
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

bool isOffLimits(const Function &F, const Target &Machine) {
  return F.hasOptSize() || F.hasFnAttribute(Attribute::NoImplicitFloat) ||
         F.hasFnAttribute(Attribute::StrictFP) || !mayReadGaps(F) ||
         !Machine.vectorizesPlainCode() || Machine.registerBits() < 128 ||
         F.getDataLayout().getPointerSizeInBits() != 64 ||
         F.getDataLayout().isBigEndian();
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

} // namespace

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
  std::unique_ptr<Target> Machine = Target::of(F, AM, Target::Width::Preferred);
  if (isOffLimits(F, *Machine))
    return PreservedAnalyses::all();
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
  bool Changed = false;
  if (Opts.Statements && !Opts.OnlyDeferred) {
    Changed = packBits(F, AM, *Machine);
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
  if (Opts.Loops && vectorizeLoops(F, AM, *Machine, Opts, planLoops)) {
    Changed = true;
    Finish(Reporter(F, PassName));
    // This takes the checks out of the way of short runs.
    runPass(SinkingPass(), F, AM);
  }
  Changed |= Pack(Lying::SideBySide);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::autovec
