/// \file
/// Keeps the loops of LLVM's vectorizer right where an SVE register is no power
/// of two, such as 384 bits. They take `n % step` to be `n & (step - 1)`.
///
/// The optimizer concludes that from a function's `vscale_range`, so the
/// attribute is put aside while it runs. The back end concludes it by itself,
/// so a remainder becomes
///
///     step & (step - 1) ? n % opaque(step) : n & (step - 1)
///
/// Every CPU that has a name has a power of two, and its code is left alone.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_ODDLENGTHS_H
#define LANEWISE_TARGET_AARCH64_FAULTS_ODDLENGTHS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Must come ahead of that vectorizer.
struct AllowOddLengthsPass : llvm::PassInfoMixin<AllowOddLengthsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

/// Brings the attribute back, and must follow the optimizer.
struct FinishOddLengthsPass : llvm::PassInfoMixin<FinishOddLengthsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::aarch64

#endif
