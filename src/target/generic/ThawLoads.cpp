#include "target/generic/ThawLoads.h"

#include "support/Marks.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::generic {

using namespace PatternMatch;

PreservedAnalyses ThawLoadsPass::run(Function &F, FunctionAnalysisManager &) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *Idle = nullptr;
    if (match(&I,
              m_Freeze(m_MaskedLoad(m_Value(), m_Value(), m_Value(Idle)))) &&
        isGuaranteedNotToBeUndefOrPoison(Idle)) {
      I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise::generic
