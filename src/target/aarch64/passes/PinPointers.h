/// \file
/// Fixes the pointers of unrolled loops on wide SVE registers. Strength
/// reduction takes their accesses for NEON's, and chooses offsets that each
/// cost an instruction.

#ifndef LANEWISE_TARGET_AARCH64_PASSES_PINPOINTERS_H
#define LANEWISE_TARGET_AARCH64_PASSES_PINPOINTERS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// No optimizer may follow.
struct PinPointersPass : llvm::PassInfoMixin<PinPointersPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::aarch64

#endif
