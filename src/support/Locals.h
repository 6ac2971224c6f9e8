/// \file
/// Keeps locals static while the entry of their function is split.

#ifndef LANEWISE_SUPPORT_LOCALS_H
#define LANEWISE_SUPPORT_LOCALS_H

#include "llvm/IR/Instructions.h"

namespace lanewise {

/// Moves the locals of \p F to the front. Returns the place after them.
inline llvm::BasicBlock::iterator gatherLocals(llvm::Function &F) {
  llvm::BasicBlock::iterator Rest = F.front().getFirstNonPHIOrDbgOrAlloca();
  for (llvm::Instruction &I :
       make_early_inc_range(llvm::make_range(Rest, F.front().end())))
    if (auto *Local = llvm::dyn_cast<llvm::AllocaInst>(&I);
        Local && Local->isStaticAlloca())
      Local->moveBefore(Rest);
  return Rest;
}

} // namespace lanewise

#endif
