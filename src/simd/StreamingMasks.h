/// \file
/// Works round a miscompile in LLVM 22's AArch64 back end. Where NEON is not
/// available, as in streaming mode, `bitcast <16 x i1> to i16` drops the upper
/// eight lanes.

#ifndef LANEWISE_SIMD_STREAMINGMASKS_H
#define LANEWISE_SIMD_STREAMINGMASKS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::simd {

/// Turns such casts into reductions. Must follow the optimizer, which turns
/// reductions into such casts.
struct StreamingMasksPass : llvm::PassInfoMixin<StreamingMasksPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::simd

#endif
