#include "superword/LoopContext.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace lanewise::superword {

Refusal refuse(const Loop &L, std::string Reason) {
  return {.At = L.getHeader()->getTerminator(), .Reason = std::move(Reason)};
}

Analyses::Analyses(Function &F, FunctionAnalysisManager &AM)
    : Loops(AM.getResult<LoopAnalysis>(F)),
      Dominators(AM.getResult<DominatorTreeAnalysis>(F)),
      Aliases(AM.getResult<AAManager>(F)),
      Library(AM.getResult<TargetLibraryAnalysis>(F)),
      Assumptions(AM.getResult<AssumptionAnalysis>(F)),
      Evolution(F, Library, Assumptions, Dominators, Loops) {}

bool Analyses::runsAlways(const BasicBlock *Block, const Loop &L) const {
  return Loops.getLoopFor(Block) == &L &&
         Dominators.dominates(Block, L.getLoopLatch());
}

} // namespace lanewise::superword
