#include "superword/SuperVectorize.h"

#include "pssa/Verify.h"
#include "simd/Marks.h"
#include "simd/Sanitizers.h"
#include "simd/math/Math.h"
#include "simd/refine/Refine.h"
#include "simd/safeguards/VectorLength.h"
#include "superword/LoopCommit.h"
#include "superword/Pack.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

namespace lanewise::superword {

namespace {

bool isOffLimits(const Function &F, const simd::Target &Machine) {
  // Streaming mode is for code that its author has vectorized.
  return F.hasOptSize() || F.hasFnAttribute(Attribute::NoImplicitFloat) ||
         F.hasFnAttribute(Attribute::StrictFP) || !simd::mayReadGaps(F) ||
         simd::mayBeStreaming(F) || Machine.registerBits() < 128 ||
         F.getDataLayout().getPointerSizeInBits() != 64 ||
         F.getDataLayout().isBigEndian();
}

bool vectorizeLoops(Function &F, FunctionAnalysisManager &AM,
                    const simd::Target &Machine, const Options &Opts) {
  if (AM.getResult<LoopAnalysis>(F).empty())
    return false;
  Analyses With(F, AM);
  std::vector<LoopPlan> Plans = planLoops(
      With, Machine, Opts, AM.getResult<OptimizationRemarkEmitterAnalysis>(F));
  if (Plans.empty())
    return false;
  commitPlans(Plans, With, Machine, Opts.Verify);
  Machine.reserveRegisters(F);
  if (Opts.Verify)
    pssa::verifyAfter("vectorizing loops", F);
  return true;
}

/// The emitter leaves sharing and hoisting to LLVM, whose passes for that have
/// run already.
void cleanUp(Function &F, FunctionAnalysisManager &AM, bool Verify) {
  simd::markVectorized(F);
  simd::checkLengthBeforeVectors(F);
  AM.invalidate(F, PreservedAnalyses::none());
  LoopPassManager OnLoops;
  OnLoops.addPass(LoopRotatePass());
  OnLoops.addPass(LICMPass(LICMOptions()));
  FunctionPassManager Passes;
  Passes.addPass(ADCEPass());
  Passes.addPass(EarlyCSEPass());
  Passes.addPass(simd::ExpandMathPass());
  Passes.addPass(InstCombinePass());
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(simd::RefinePass{.Verify = Verify});
  Passes.addPass(createFunctionToLoopPassAdaptor(std::move(OnLoops),
                                                 /*UseMemorySSA=*/true));
  Passes.run(F, AM);
}

} // namespace

PreservedAnalyses SuperVectorizePass::run(Function &F,
                                          FunctionAnalysisManager &AM) const {
  simd::Target Machine =
      simd::Target(F, AM.getResult<TargetIRAnalysis>(F)).preferred();
  if (isOffLimits(F, Machine))
    return PreservedAnalyses::all();
  bool Widened = Opts.Loops && vectorizeLoops(F, AM, Machine, Opts);
  if (Widened)
    cleanUp(F, AM, Opts.Verify);
  bool Packed = Opts.Statements && packStatements(F, AM, Machine, Opts);
  if (Packed)
    cleanUp(F, AM, Opts.Verify);
  return Widened || Packed ? PreservedAnalyses::none()
                           : PreservedAnalyses::all();
}

} // namespace lanewise::superword
