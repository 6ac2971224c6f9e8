/// \file
/// Keeps the sums of a loop in ZA, where SME2 adds to two or four with one
/// instruction:
///
///     loop:                               write za, s0, s1
///       s0 = fma(a0, x, s0)        =>     loop:  fmla za, {a0, a1}, x
///       s1 = fma(a1, x, s1)               s0, s1 = read za

#ifndef LANEWISE_TARGET_AARCH64_ZA_VECTORSUMS_H
#define LANEWISE_TARGET_AARCH64_ZA_VECTORSUMS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Follows unrolling.
struct VectorSumsPass : llvm::PassInfoMixin<VectorSumsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::aarch64

#endif
