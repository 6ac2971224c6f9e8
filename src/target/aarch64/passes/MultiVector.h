/// \file
/// Merges loads or stores of adjacent registers into those of SME2, which move
/// two or four at once. They must be in one basic block, and either have no
/// masks or share one count of lanes:
///
///     st1w {z0.s}, whilelo(0, n), [p]
///     st1w {z1.s}, whilelo(16, n), [p + 64]
///         =>  st1w {z0.s, z1.s}, whilelo(0, n, vlx2), [p]

#ifndef LANEWISE_TARGET_AARCH64_PASSES_MULTIVECTOR_H
#define LANEWISE_TARGET_AARCH64_PASSES_MULTIVECTOR_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Follows ScalablePass, which lays the masks bare.
struct MultiVectorPass : llvm::PassInfoMixin<MultiVectorPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::aarch64

#endif
