/// \file
/// Takes a lane that is repeated across a register straight from memory, where
/// that costs a load and no shuffle:
///
///     v = load <16 x float> p            x = load float p + 12
///     s = shuffle v, <3, 3, ...>    =>   s = splat x

#ifndef LANEWISE_LOWER_STRIPS_BROADCASTS_H
#define LANEWISE_LOWER_STRIPS_BROADCASTS_H

#include "llvm/IR/BasicBlock.h"

namespace lanewise::lower {

/// Returns whether it has found any.
bool broadcastFromMemory(llvm::BasicBlock &Block);

} // namespace lanewise::lower

#endif
