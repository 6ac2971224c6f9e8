/// \file
/// LLVM 22's back ends turn `x < 0 ? x : 0` into a minimum, which gives the
/// other zero for -0.

#ifndef LANEWISE_TARGET_GENERIC_SIGNEDZEROS_H
#define LANEWISE_TARGET_GENERIC_SIGNEDZEROS_H

#include "llvm/IR/Function.h"

namespace lanewise {

/// Returns whether \p F has changed.
bool keepSignsOfZeros(llvm::Function &F);

} // namespace lanewise

#endif
