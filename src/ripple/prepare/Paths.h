/// \file
/// Questions about the paths through a function.

#ifndef LANEWISE_RIPPLE_PREPARE_PATHS_H
#define LANEWISE_RIPPLE_PREPARE_PATHS_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// The blocks from which \p F can return, by way of a handler too.
llvm::SmallPtrSet<const llvm::BasicBlock *, 16>
returningBlocks(const llvm::Function &F);

/// Whether \p Accepts an instruction on a way from \p From to \p To, which it
/// dominates.
bool anyBetween(const llvm::Instruction &From, const llvm::Instruction &To,
                llvm::function_ref<bool(const llvm::Instruction &)> Accepts);

} // namespace lanewise::ripple

#endif
