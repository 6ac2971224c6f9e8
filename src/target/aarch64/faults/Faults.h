/// \file
/// Steers code round the faults of LLVM 22's back end:
///
/// - Streaming code may get wrong or illegal instructions (Streaming.h).
/// - With SVE registers wider than 128 bits, some zero extensions cannot be
///   selected (Extensions.h).
/// - Likewise, a short vector from several wide ones (ShortShuffles.h).
/// - Likewise, a long mask whose lanes are spread out from another.
/// - Likewise, many operations on vectors of `bfloat`.
/// - With SVE, a masked access to floats that is non-temporal cannot be
///   selected.
/// - With wide SVE registers and `-mstrict-align`, an access to elements that
///   are not aligned cannot be selected.
/// - The stack pointer may be restored ahead of the last reads of a
///   variable-length array, which a signal would then overwrite.
/// - A function that owns ZA may turn it off between a comparison and its
///   branch, and the comparison is then deleted.
/// - A call through an alias ignores its callee's mode (StreamingAliases.h).
/// - A value may be lost where a call changes the mode (ModeChanges.h).
/// - Without SVE2, a widening sum may lose terms (PartialSums.h).
/// - `x < 0 ? x : 0` becomes a minimum (SignedZeros.h).
/// - A copy of several registers may overwrite one of them (TupleCopies.h).
/// - At `-O0`, GlobalISel takes quadratic time over vectors that it has to
///   split.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_FAULTS_H
#define LANEWISE_TARGET_AARCH64_FAULTS_FAULTS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Must follow the optimizer, which creates these forms from harmless ones.
struct AvoidFaultsPass : llvm::PassInfoMixin<AvoidFaultsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Sends vector code to the other selector. Nothing may follow it that deletes
/// dead code.
struct AvoidGlobalISelPass : llvm::PassInfoMixin<AvoidGlobalISelPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Whether \p F is open to the faults of SVE and SME.
bool goesBeyondNEON(llvm::Function &F, llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::aarch64

#endif
