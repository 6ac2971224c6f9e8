/// \file
/// Gives a function a software accumulator of its own, as `__arm_new("za")`
/// does with ZA. An owner puts its caller's sums aside, starts from zeros, and
/// brings them back when it returns or unwinds.
///
/// A `longjmp` skips that, and takes the frame that held them. So each thread
/// counts its owners, and a function that has sums guards them as SME does:
///
///     kept = sums;  depth = owners;
///     may_jump();
///     if (owners != depth) { sums = kept;  owners = depth; }

#ifndef LANEWISE_SIMD_MATRIX_OWNERS_H
#define LANEWISE_SIMD_MATRIX_OWNERS_H

#include "llvm/IR/Module.h"

namespace lanewise::simd {

/// \p Owners are all such functions of \p M.
void giveOwnZA(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Owners);

} // namespace lanewise::simd

#endif
