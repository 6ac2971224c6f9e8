/// \file
/// Loads a `_Float16` by repeating it across a register. The back end would
/// insert it into `xmm0`, and so wait for whatever is computed there, which in
/// a loop is often the running sum.

#ifndef LANEWISE_TARGET_X86_HALFLOADS_H
#define LANEWISE_TARGET_X86_HALFLOADS_H

#include "llvm/IR/Function.h"

namespace lanewise::x86 {

/// Must follow the optimizer. Returns whether \p F changed.
bool broadcastHalfLoads(llvm::Function &F);

} // namespace lanewise::x86

#endif
