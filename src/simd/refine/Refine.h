/// \file
/// The second half of emission. It follows LLVM's simplification, by when
/// helpers are inlined, short loops unrolled, and arithmetic in canonical form.

#ifndef LANEWISE_SIMD_REFINE_REFINE_H
#define LANEWISE_SIMD_REFINE_REFINE_H

#include "llvm/IR/PassManager.h"

namespace lanewise::simd {

/// Must run on every function that may hold the emitter's code, before LLVM's
/// own vectorizers.
struct RefinePass : llvm::PassInfoMixin<RefinePass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  /// Whether to do more than the back end needs.
  bool Optimize = true;
  /// The name under which slow code is reported, or null.
  const char *Pass = nullptr;
  /// Whether to check the IR after each step, before InstCombine hides a fault.
  bool Verify = false;
};

} // namespace lanewise::simd

#endif
