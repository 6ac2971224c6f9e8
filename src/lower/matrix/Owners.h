/// \file
/// Gives a function a software accumulator of its own, as `__arm_new("za")`
/// does in hardware. An owner puts its caller's sums aside, starts from zeros,
/// and brings them back when it returns or unwinds.
///
/// A `longjmp` skips that, and takes the frame that held them. So each thread
/// counts its owners, and a function that has sums guards them:
///
///     kept = sums;  depth = owners;
///     may_jump();
///     if (owners != depth) { sums = kept;  owners = depth; }

#ifndef LANEWISE_LOWER_MATRIX_OWNERS_H
#define LANEWISE_LOWER_MATRIX_OWNERS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace lanewise::lower {

/// The \p Owners, the functions that use the sums, and those that call one
/// which is no owner, and so share its sums.
llvm::SetVector<llvm::Function *>
functionsWithSums(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Owners);

/// \p Owners are all such functions of \p M. If some others are known to keep
/// their sums in hardware, \p MayStore tells which are not.
void giveOwnAccumulator(
    llvm::Module &M, llvm::ArrayRef<llvm::Function *> Owners,
    llvm::function_ref<bool(const llvm::Function &)> MayStore = {});

} // namespace lanewise::lower

#endif
