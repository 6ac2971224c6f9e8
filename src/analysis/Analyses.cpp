#include "analysis/Analyses.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace lanewise {

Analyses::Analyses(Function &F, FunctionAnalysisManager &AM)
    : Loops(AM.getResult<LoopAnalysis>(F)),
      Dominators(AM.getResult<DominatorTreeAnalysis>(F)),
      Aliases(AM.getResult<AAManager>(F)),
      Library(AM.getResult<TargetLibraryAnalysis>(F)),
      Assumptions(AM.getResult<AssumptionAnalysis>(F)),
      Profile(F.hasProfileData() ? &AM.getResult<BlockFrequencyAnalysis>(F)
                                 : nullptr),
      Evolution(F, Library, Assumptions, Dominators, Loops) {}

Function &Analyses::function() const {
  return *Dominators.getRoot()->getParent();
}

bool Analyses::runsAlways(const BasicBlock *Block, const Loop &L) const {
  return Loops.getLoopFor(Block) == &L &&
         Dominators.dominates(Block, L.getLoopLatch());
}

} // namespace lanewise
