#include "block/transforms/Fallback.h"

#include "block/ir/Access.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise::block {

void addFallback(Value *Condition, Instruction &First, Instruction &Last) {
  BasicBlock *Head = First.getParent();
  BasicBlock *Usual = Head->splitBasicBlock(&First);
  BasicBlock *Tail = Usual->splitBasicBlock(Last.getNextNode());
  ValueToValueMapTy Copies;
  BasicBlock *Rare = CloneBasicBlock(Usual, Copies, "", Head->getParent());
  remapInstructionsInBlocks(Rare, Copies);
  Head->getTerminator()->eraseFromParent();
  IRBuilder<> B(Head);
  B.CreateCondBr(Condition, Usual, Rare,
                 MDBuilder(B.getContext()).createLikelyBranchWeights());

  B.SetInsertPoint(Tail->begin());
  for (Instruction &I : *Usual) {
    if (Access::of(I)) {
      markSpare(*cast<CallInst>(Copies[&I]));
      cast<CallInst>(Copies[&I])->addFnAttr(Attribute::Cold);
    }
    if (!I.isUsedOutsideOfBlock(Usual))
      continue;
    PHINode *Merged = B.CreatePHI(I.getType(), 2);
    I.replaceUsesOutsideBlock(Merged, Usual);
    Merged->addIncoming(&I, Usual);
    Merged->addIncoming(Copies[&I], Rare);
  }
}

bool mayHaveFallback(const BasicBlock &Block) {
  return none_of(Block, [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return isa<AllocaInst>(I) || I.isEHPad() ||
           (Call && (Call->hasFnAttr(Attribute::Cold) ||
                     (!isa<IntrinsicInst>(I) && !Op::of(&I))));
  });
}

} // namespace lanewise::block
