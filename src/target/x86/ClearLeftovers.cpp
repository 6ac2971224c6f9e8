#include "target/x86/ClearLeftovers.h"

#include "support/Marks.h"
#include "target/Target.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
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

/// The first call or return on each path from an instruction that makes a
/// vector.
static SmallVector<Instruction *> findExits(Function &F) {
  SetVector<Instruction *> Reached;
  for (Instruction &I : instructions(F))
    if (I.getType()->isVectorTy() && !leavesFunction(I))
      Reached.insert(&I);
  // So few values never need the last register, and a short function is spared.
  constexpr size_t FewVectors = 8;
  if (Reached.size() < FewVectors)
    return {};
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
  for (Instruction *Exit : findExits(F)) {
    IRBuilder<> B(Exit);
    B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false),
                                "vxorps %xmm15, %xmm15, %xmm15", "~{xmm15}",
                                /*hasSideEffects=*/true))
        ->setDoesNotThrow();
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise::x86
