/// \file
/// Undoes the sharing of scope clean-ups in Clang's output.
///
/// Clang sends a `break` and the normal path through the same clean-up code,
/// and parts them again with a switch on a stack slot. That merge would make a
/// counter that all lanes share look as if it varied.

#ifndef LANEWISE_RIPPLE_PREPARE_CLEANUPS_H
#define LANEWISE_RIPPLE_PREPARE_CLEANUPS_H

#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// Gives each way out of a scope its own copy of the clean-ups, placed right
/// after the block that jumps.
///
/// Requires: no local has been promoted to a register.
void threadCleanups(llvm::Function &F);

} // namespace lanewise::ripple

#endif
