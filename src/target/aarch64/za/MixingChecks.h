/// \file
/// Below 512 bits the matrix library's sums are in memory, while Arm's
/// intrinsics work on ZA. These checks stop a program before one misses what
/// the other has written. The two may be in different files, so the sums'
/// status tells which has written since ZA was last cleared.
///
/// A function from a file without the header notes nothing, and so counts as an
/// intrinsic. It is known by its silence:
///
///     owned = false;  handed_to = f;
///     f();   // With the header: if (handed_to == f) owned = true;
///     if (!owned) { owned = true;  as for an intrinsic; }

#ifndef LANEWISE_TARGET_AARCH64_ZA_MIXINGCHECKS_H
#define LANEWISE_TARGET_AARCH64_ZA_MIXINGCHECKS_H

#include "llvm/IR/Function.h"

namespace lanewise::aarch64 {

/// Adds the checks to \p F, which either owns the sums or shares ZA.
void checkMixing(llvm::Function &F, bool IsOwner, bool UsesLibrary);

} // namespace lanewise::aarch64

#endif
