#include "pssa/Copy.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise::pssa {

SmallVector<BasicBlock *> copyBlocks(ArrayRef<BasicBlock *> Blocks,
                                     Function &To, BasicBlock *Before,
                                     ValueToValueMapTy &Copies) {
  SmallVector<BasicBlock *> New;
  for (const BasicBlock *Block : Blocks) {
    Copies[Block] = New.emplace_back(CloneBasicBlock(Block, Copies));
    New.back()->insertInto(&To, Before);
  }
  remapInstructionsInBlocks(New, Copies);
  return New;
}

SmallVector<BasicBlock *> copyLoop(const Loop &L, BasicBlock &Preheader,
                                   ValueToValueMapTy &Copies) {
  Function &F = *Preheader.getParent();
  SmallVector<BasicBlock *> Blocks{
      Preheader.splitBasicBlock(Preheader.getTerminator())};
  append_range(Blocks, L.blocks());
  SmallVector<BasicBlock *> New = copyBlocks(Blocks, F, Blocks.front(), Copies);
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(New, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, New, F.getContext(), "");
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *After : Exits)
    for (PHINode &Result : After->phis())
      for (unsigned Index : seq(Result.getNumIncomingValues()))
        if (BasicBlock *From = Result.getIncomingBlock(Index);
            L.contains(From)) {
          Value *Last = Result.getIncomingValue(Index);
          Value *Copy = Copies.lookup(Last);
          Result.addIncoming(Copy ? Copy : Last,
                             cast<BasicBlock>(Copies[From]));
        }
  return New;
}

void eraseBlocks(Function &F) {
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  F.erase(F.begin(), F.end());
}

void copyBody(const Function &From, Function &To, ValueToValueMapTy &Copies) {
  eraseBlocks(To);
  for (auto [Old, New] : zip(From.args(), To.args()))
    Copies[&Old] = &New;
  // The copy stands in for the original, so it keeps the same source atoms.
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock &Block : From)
    Copies[&Block] = Blocks.emplace_back(
        CloneBasicBlock(&Block, Copies, "", &To, nullptr, /*MapAtoms=*/false));
  remapInstructionsInBlocks(Blocks, Copies);
}

void copyBody(const Function &From, Function &To) {
  ValueToValueMapTy Copies;
  copyBody(From, To, Copies);
}

Function &copyFunction(Function &F, ValueToValueMapTy &Copies) {
  Function *Copy = Function::Create(F.getFunctionType(), F.getLinkage(),
                                    F.getAddressSpace(), "", F.getParent());
  Copy->copyAttributesFrom(&F);
  copyBody(F, *Copy, Copies);
  return *Copy;
}

void moveBody(Function &From, Function &To) {
  eraseBlocks(To);
  To.splice(To.end(), &From);
  for (auto [Old, New] : zip(From.args(), To.args()))
    Old.replaceAllUsesWith(&New);
}

} // namespace lanewise::pssa
