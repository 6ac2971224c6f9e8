/// \file
/// LLVM 22's back ends may restore the stack pointer ahead of the last reads of
/// an array of variable length, which a signal's frame then overwrites.

#ifndef LANEWISE_TARGET_GENERIC_STACKRESTORES_H
#define LANEWISE_TARGET_GENERIC_STACKRESTORES_H

#include "llvm/IR/Function.h"

namespace lanewise {

/// Returns whether \p F has changed.
bool pinStackRestores(llvm::Function &F);

} // namespace lanewise

#endif
