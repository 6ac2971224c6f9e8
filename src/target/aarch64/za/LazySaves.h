/// \file
/// Lets an exception or a `longjmp` leave a function that has ZA state.
///
/// While such a function calls one that has none, ZA stays on, and TPIDR2_EL0
/// points into its frame, where the next owner will save it. AAPCS64 has the
/// unwinder and `longjmp` make that save and turn ZA off, but libgcc before 14
/// and glibc before 2.39 do not, so the next owner writes to a dead frame.
///
/// So the save is made ahead of each call that may leave in those ways:
///
///                            call @__arm_za_disable()
///     call @may_throw()  =>  call @may_throw()
///
/// The back end sets up one lazy save for both, and reloads ZA after them.

#ifndef LANEWISE_TARGET_AARCH64_ZA_LAZYSAVES_H
#define LANEWISE_TARGET_AARCH64_ZA_LAZYSAVES_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// A second run, after more optimization, replaces the calls of the first.
struct CommitLazySavesPass : llvm::PassInfoMixin<CommitLazySavesPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::aarch64

#endif
