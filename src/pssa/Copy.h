/// \file
/// Copies and moves basic blocks, for the stages that work on plain LLVM IR.

#ifndef LANEWISE_PSSA_COPY_H
#define LANEWISE_PSSA_COPY_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace lanewise::pssa {

/// Copies \p Blocks into \p To, ahead of \p Before or else at its end. The
/// copies refer to each other, and to whatever else \p Copies maps to.
llvm::SmallVector<llvm::BasicBlock *>
copyBlocks(llvm::ArrayRef<llvm::BasicBlock *> Blocks, llvm::Function &To,
           llvm::BasicBlock *Before, llvm::ValueToValueMapTy &Copies);

/// Gives \p L a new preheader, and copies the two ahead of it. Nothing leads to
/// the copy yet, which is returned with its preheader first. It leaves by the
/// same exits. Requires: \p L is in LCSSA form, and has a \p Preheader.
llvm::SmallVector<llvm::BasicBlock *> copyLoop(const llvm::Loop &L,
                                               llvm::BasicBlock &Preheader,
                                               llvm::ValueToValueMapTy &Copies);

/// Unlike Function::deleteBody, it leaves the linkage and the metadata.
void eraseBlocks(llvm::Function &F);

/// A new function beside \p F with its body, and \p Copies to lead into it.
llvm::Function &copyFunction(llvm::Function &F,
                             llvm::ValueToValueMapTy &Copies);

/// These replace the body of \p To by that of \p From, which has the same type.
void copyBody(const llvm::Function &From, llvm::Function &To,
              llvm::ValueToValueMapTy &Copies);
void copyBody(const llvm::Function &From, llvm::Function &To);
void moveBody(llvm::Function &From, llvm::Function &To);

} // namespace lanewise::pssa

#endif
