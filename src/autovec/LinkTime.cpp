#include "autovec/LinkTime.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::autovec {

static constexpr const char *DeferredMD = "lanewise.deferred";

PreservedAnalyses DeferLoopsPass::run(Function &F,
                                      FunctionAnalysisManager &AM) {
  const TargetLibraryInfo &Library = AM.getResult<TargetLibraryAnalysis>(F);
  auto CallsElsewhere = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    LibFunc Known;
    return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
           !Library.getLibFunc(*Callee, Known);
  };
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (any_of(L->blocks(), [&](const BasicBlock *Block) {
          return any_of(*Block, CallsElsewhere);
        }))
      addStringMetadataToLoop(L, DeferredMD, 1);
  return PreservedAnalyses::all();
}

bool isDeferred(const Loop &L) {
  return getBooleanLoopAttribute(&L, DeferredMD);
}

} // namespace lanewise::autovec
