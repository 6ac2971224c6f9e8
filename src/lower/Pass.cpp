#include "lower/Pass.h"

#include "block/transforms/ShortLoops.h"
#include "block/transforms/Transforms.h"
#include "lower/Lower.h"
#include "lower/ShortFloats.h"
#include "lower/SlowCode.h"
#include "lower/math/Math.h"
#include "lower/memory/Masked.h"
#include "lower/strips/Strips.h"
#include "support/CrashNote.h"
#include "support/Marks.h"
#include "support/Passes.h"
#include "target/Architecture.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

namespace lanewise::lower {

void finishBlocks(Function &F, FunctionAnalysisManager &AM,
                  const Target &Machine, Scope Which, Reporter &Remarks,
                  block::StageWatcher Stages, function_ref<void()> Simplify) {
  bool Optimize = static_cast<bool>(Simplify);
  block::runTransforms(F, AM, Machine, Optimize, Stages);
  if (Optimize)
    remarkOnSlowCode(F, Machine, Remarks);
  std::unique_ptr<Target> Joined =
      Optimize ? Machine.withJoinedRegisters(F) : nullptr;
  lowerBlocks(F, Joined ? *Joined : Machine, Which, Remarks);
  block::StageWatcher{.Verify = Stages.Verify}.after("lower", F);
  lowerShortFloats(F, Machine, /*OnlyVectors=*/Which != Scope::All);
  AM.invalidate(F, PreservedAnalyses::none());
  runPass(ADCEPass(), F, AM);
  runPass(EarlyCSEPass(), F, AM);
  if (expandMath(F, Machine, AM.getResult<TargetLibraryAnalysis>(F)))
    AM.invalidate(F, PreservedAnalyses::none());
  Stages.after("lower", F);

  if (Optimize)
    Simplify();
  bool Changed = Optimize && Machine.useOwnInstructions(F);
  Changed |= expandMaskedAccesses(F, Machine);
  if (Changed && Optimize)
    block::tidyUp(F, AM);
  AM.invalidate(F, PreservedAnalyses::none());
  Stages.after("finish", F);
}

PreservedAnalyses LowerPass::run(Function &F, FunctionAnalysisManager &AM) {
  if (!isVectorized(F) && !block::hasOps(F))
    return PreservedAnalyses::all();
  CrashNote Note(F, CrashNote::In::Ripple);
  block::releaseLoops(AM.getResult<LoopAnalysis>(F));
  markVectorized(F);
  Architecture::of(F).noteVectorCode(F, Origin::Lowered);
  Remarks.turnTo(F);
  Stages.after("simplify", F);

  std::unique_ptr<Target> Machine = Target::of(F, AM, Target::Width::Reserved);
  auto SimplifyAndStrip = [&] {
    runPass(Simplify, F, AM);
    runPass(StripsPass(), F, AM);
    runPass(SimplifyCFGPass(SimplifyCFGOptions()
                                .convertSwitchRangeToICmp(true)
                                .hoistCommonInsts(true)
                                .sinkCommonInsts(true)),
            F, AM);
    runPass(InstCombinePass(), F, AM);
  };
  finishBlocks(F, AM, *Machine, Scope::All, Remarks, Stages,
               Simplify.isEmpty() || F.hasOptNone() ? function_ref<void()>()
                                                    : SimplifyAndStrip);
  return PreservedAnalyses::none();
}

} // namespace lanewise::lower
