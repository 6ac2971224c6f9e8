/// \file
/// Steers code round the faults of LLVM 22's back end:
///
/// - It calls `fmin` or `fmax` for each lane of a vector.
/// - With relaxed SIMD, it sums products of signed bytes by an instruction that
/// takes one factor to have 7 bits.
/// - With relaxed SIMD, it leaves it to the engine whether a product is fused
/// into a sum, and what a minimum makes of a NaN. It
///   does so only for vectors, whose results then differ from those of scalar
///   code.

#ifndef LANEWISE_TARGET_WASM_FAULTS_H
#define LANEWISE_TARGET_WASM_FAULTS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::wasm {

/// Must follow the optimizer, which creates these forms from harmless ones.
struct AvoidFaultsPass : llvm::PassInfoMixin<AvoidFaultsPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::wasm

#endif
