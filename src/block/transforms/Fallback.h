/// \file
/// Gives some code a second version, for when a test at run time fails.

#ifndef LANEWISE_BLOCK_TRANSFORMS_FALLBACK_H
#define LANEWISE_BLOCK_TRANSFORMS_FALLBACK_H

#include "llvm/IR/BasicBlock.h"

namespace lanewise::block {

/// Runs the instructions from \p First to \p Last if \p Condition holds, as it
/// is expected to, and otherwise a copy of them.
void addFallback(llvm::Value *Condition, llvm::Instruction &First,
                 llvm::Instruction &Last);

/// Whether all of \p Block may have a fallback, and is not one itself.
bool mayHaveFallback(const llvm::BasicBlock &Block);

} // namespace lanewise::block

#endif
