#include "target/aarch64/faults/StreamingAliases.h"

#include "support/Opaque.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::aarch64 {

PreservedAnalyses StreamingAliasesPass::run(Function &F,
                                            FunctionAnalysisManager &) {
  auto IsOfSME = [](Attribute A) {
    return A.isStringAttribute() && A.getKindAsString().starts_with("aarch64_");
  };
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && isa<Constant>(Call->getCalledOperand()) &&
        !Call->getCalledFunction() &&
        any_of(Call->getAttributes().getFnAttrs(), IsOfSME)) {
      IRBuilder<> B(Call);
      Call->setCalledOperand(opaqueCopy(B, Call->getCalledOperand()));
      Changed = true;
    }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace lanewise::aarch64
