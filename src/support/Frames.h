/// \file
/// A function's locals and exits, for code that brackets its whole body.

#ifndef LANEWISE_SUPPORT_FRAMES_H
#define LANEWISE_SUPPORT_FRAMES_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"

namespace lanewise {

/// Moves the locals of \p F to the front, so that they stay static when its
/// entry is split. Returns the place after them.
inline llvm::BasicBlock::iterator gatherLocals(llvm::Function &F) {
  llvm::BasicBlock::iterator Rest = F.front().getFirstNonPHIOrDbgOrAlloca();
  for (llvm::Instruction &I :
       make_early_inc_range(llvm::make_range(Rest, F.front().end())))
    if (auto *Local = llvm::dyn_cast<llvm::AllocaInst>(&I);
        Local && Local->isStaticAlloca())
      Local->moveBefore(Rest);
  return Rest;
}

inline llvm::AllocaInst *addLocal(llvm::Function &F, llvm::Type *Ty) {
  return llvm::IRBuilder<>(&F.front(), gatherLocals(F)).CreateAlloca(Ty);
}

/// The places where \p F is left. A call that may throw gets a landing pad, so
/// that an exception passes one of them too.
inline llvm::SmallVector<llvm::Instruction *> exposeExits(llvm::Function &F) {
  llvm::SmallVector<llvm::Instruction *> Exits;
  for (llvm::EscapeEnumerator Ways(F); llvm::IRBuilder<> *AtExit = Ways.Next();)
    Exits.push_back(&*AtExit->GetInsertPoint());
  return Exits;
}

} // namespace lanewise

#endif
