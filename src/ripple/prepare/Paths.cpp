#include "ripple/prepare/Paths.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lanewise::ripple {

SmallPtrSet<const BasicBlock *, 16> returningBlocks(const Function &F) {
  df_iterator_default_set<const BasicBlock *> Returning;
  for (const BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator()))
      for_each(inverse_depth_first_ext(&Block, Returning), std::identity());
  return {from_range, Returning};
}

bool anyBetween(const Instruction &From, const Instruction &To,
                function_ref<bool(const Instruction &)> Accepts) {
  SmallPtrSet<const BasicBlock *, 8> Seen;
  SmallVector<const Instruction *> Pending;
  auto StepBack = [&](const Instruction &I) {
    if (I.getPrevNode())
      Pending.push_back(I.getPrevNode());
    else if (Seen.insert(I.getParent()).second)
      for (const BasicBlock *Before : predecessors(I.getParent()))
        Pending.push_back(Before->getTerminator());
  };
  for (StepBack(To); !Pending.empty();) {
    const Instruction *I = Pending.pop_back_val();
    if (I == &From)
      continue;
    if (Accepts(*I))
      return true;
    StepBack(*I);
  }
  return false;
}

} // namespace lanewise::ripple
