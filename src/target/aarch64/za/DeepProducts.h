/// \file
/// Makes one outer product of four that each use one byte of a lane, where
/// their factors lie side by side:
///
///     for d in 0..3:  sum += a[y][d] * b[x][d]    =>    smopa za, a, b

#ifndef LANEWISE_TARGET_AARCH64_ZA_DEEPPRODUCTS_H
#define LANEWISE_TARGET_AARCH64_ZA_DEEPPRODUCTS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Works on block IR whose short loops have been unrolled.
struct DeepProductsPass : llvm::PassInfoMixin<DeepProductsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::aarch64

#endif
