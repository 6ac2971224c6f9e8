#include "block/transforms/Transforms.h"

#include "block/transforms/CacheTables.h"
#include "block/transforms/Constants.h"
#include "block/transforms/FixedIndices.h"
#include "block/transforms/Gathers.h"
#include "block/transforms/Groups.h"
#include "block/transforms/MaskBits.h"
#include "block/transforms/MergeLoads.h"
#include "block/transforms/contract/DeferTotals.h"
#include "block/transforms/contract/Depth.h"
#include "block/transforms/contract/Nibbles.h"
#include "block/transforms/contract/Sums.h"
#include "block/transforms/narrow/Idioms.h"
#include "block/transforms/narrow/Narrow.h"
#include "block/transforms/narrow/SmallInvariants.h"
#include "block/transforms/narrow/SplitLanes.h"
#include "block/transforms/narrow/Taps.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::block {

namespace {

template <bool Run(Function &, const Target &)>
bool withoutAnalyses(Function &F, FunctionAnalysisManager &,
                     const Target &Machine) {
  return Run(F, Machine);
}

template <unsigned Bits>
bool splitLanesOf(Function &F, FunctionAnalysisManager &AM,
                  const Target &Machine) {
  return splitLanes(F, Bits, AM, Machine);
}

constexpr Transform Transforms[] = {
    {.Name = "fold-constants",
     .Run = [](Function &F, FunctionAnalysisManager &,
               const Target &) { return foldConstants(F); }},
    {.Name = "merge-loads",
     .Run = [](Function &F, FunctionAnalysisManager &,
               const Target &) { return mergeLoads(F); }},
    {.Name = "shuffle-indices", .Run = shuffleFixedIndices},
    {.Name = "find-depth", .Run = findDepth},
    {.Name = "group-fields", .Run = groupFields, .IsAlwaysRun = true},
    {.Name = "cache-tables", .Run = cacheTables},
    {.Name = "fit-gathers", .Run = withoutAnalyses<fitGathers>},
    {.Name = "restate-idioms",
     .Run = [](Function &F, FunctionAnalysisManager &,
               const Target &) { return restateIdioms(F); }},
    {.Name = "restate-mask-bits", .Run = withoutAnalyses<restateMaskBits>},
    {.Name = "defer-totals", .Run = deferTotals},
    // Narrowing would hide the products of a sum.
    {.Name = "condense-sums", .Run = condenseSums},
    {.Name = "find-nibbles", .Run = findNibbles},
    {.Name = "alternate-sums", .Run = alternateSums},
    {.Name = "join-loads", .Run = joinShortLoads},
    {.Name = "test-taps", .Run = withoutAnalyses<testTaps>},
    {.Name = "test-invariants", .Run = withoutAnalyses<testSmallInvariants>},
    {.Name = "narrow", .Run = withoutAnalyses<narrowArithmetic>},
    {.Name = "split-bytes", .Run = splitLanesOf<8>},
    {.Name = "split-shorts", .Run = splitLanesOf<16>},
};

} // namespace

ArrayRef<Transform> allTransforms() { return Transforms; }

void tidyUp(Function &F, FunctionAnalysisManager &AM) {
  AM.invalidate(F, PreservedAnalyses::none());
  FunctionPassManager Passes;
  Passes.addPass(ADCEPass());
  Passes.addPass(EarlyCSEPass());
  Passes.addPass(InstCombinePass());
  Passes.addPass(SimplifyCFGPass());
  Passes.run(F, AM);
}

void runTransforms(Function &F, FunctionAnalysisManager &AM,
                   const Target &Machine, bool Optimize, StageWatcher Stages) {
  // They take the first of several narrow lanes for the low part of a wide one.
  if (F.getDataLayout().isBigEndian())
    return;
  if (EliminateUnreachableBlocks(F))
    AM.invalidate(F, PreservedAnalyses::none());
  for (const Transform &Next : Transforms) {
    if (!(Optimize || Next.IsAlwaysRun) || !Next.Run(F, AM, Machine))
      continue;
    // A fault has to be seen before InstCombine hides it.
    StageWatcher{.Verify = Stages.Verify}.after(Next.Name, F);
    if (Optimize)
      tidyUp(F, AM);
    else
      AM.invalidate(F, PreservedAnalyses::none());
    Stages.after(Next.Name, F);
  }
}

} // namespace lanewise::block
