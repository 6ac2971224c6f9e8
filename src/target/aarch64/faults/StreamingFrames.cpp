#include "target/aarch64/faults/StreamingFrames.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::aarch64 {

static bool mayGetSplitFrame(const Function &F) {
  // Passing an SVE value selects the SVE convention, which needs equal lengths.
  return !F.isDeclaration() && F.hasFnAttribute("aarch64_pstate_sm_body") &&
         is_contained({CallingConv::C, CallingConv::Fast},
                      F.getCallingConv()) &&
         none_of(F.getFunctionType()->subtypes(),
                 [](const Type *Ty) { return Ty->isScalableTy(); });
}

PreservedAnalyses StreamingFramesPass::run(Module &M, ModuleAnalysisManager &) {
  bool Changed = false;
  for (Function &F : make_filter_range(M, mayGetSplitFrame)) {
    F.setCallingConv(CallingConv::Swift);
    for (Use &U : F.uses())
      if (auto *Call = dyn_cast<CallBase>(U.getUser());
          Call && Call->isCallee(&U) && !Call->isMustTailCall())
        Call->setCallingConv(CallingConv::Swift);
    Changed = true;
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::aarch64
