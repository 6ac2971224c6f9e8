#include "target/x86/ClearLeftovers.h"

#include "support/Marks.h"
#include "support/Opaque.h"
#include "target/Target.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::x86 {

static bool leavesFunction(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? !isa<IntrinsicInst>(Call) && !Call->isInlineAsm()
              : isa<ReturnInst>(I);
}

/// The first call or return on each path from any of \p Reached.
static SmallVector<Instruction *> findExits(SetVector<Instruction *> Reached) {
  SmallVector<Instruction *> Exits;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Instruction *I = Reached[Next];
    if (leavesFunction(*I))
      Exits.push_back(I);
    else if (!I->isTerminator())
      Reached.insert(I->getNextNode());
    else
      for (BasicBlock *Block : successors(I))
        Reached.insert(&Block->front());
  }
  return Exits;
}

PreservedAnalyses ClearLeftoversPass::run(Function &F,
                                          FunctionAnalysisManager &) {
  if (!isVectorized(F) || !hasFeature(F, "+avx") ||
      !F.getParent()->getTargetTriple().isX86_64())
    return PreservedAnalyses::all();
  SetVector<Instruction *> Vectors;
  for (Instruction &I : instructions(F))
    if (I.getType()->isVectorTy() && !leavesFunction(I))
      Vectors.insert(&I);
  // Our vectors fit a register each, so with these few the last one is unlikely
  // to be taken. That spares short functions.
  constexpr size_t FewVectors = 8;
  if (Vectors.size() < FewVectors)
    return PreservedAnalyses::all();
  for (Instruction *Exit : findExits(std::move(Vectors))) {
    IRBuilder<> B(Exit);
    clobber(B, "xmm15", "vxorps %xmm15, %xmm15, %xmm15");
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise::x86
