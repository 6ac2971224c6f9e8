#include "ripple/loops/Abandoned.h"

#include "ripple/Constructs.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::ripple {

void undoAbandonedIterations(Function &F) {
  for (CallInst *Unstarted : callsOf(Construct::Unstarted, F)) {
    auto *Fork = cast<BranchInst>(Unstarted->user_back());
    for (PHINode &Local : make_early_inc_range(Fork->getSuccessor(0)->phis())) {
      Local.replaceAllUsesWith(
          Local.getIncomingValueForBlock(Fork->getParent()));
      Local.eraseFromParent();
    }
    ReplaceInstWithInst(Fork, BranchInst::Create(Fork->getSuccessor(1)));
    Unstarted->eraseFromParent();
  }
  EliminateUnreachableBlocks(F);
}

} // namespace lanewise::ripple
