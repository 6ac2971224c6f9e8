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
