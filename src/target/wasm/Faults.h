/// \file
/// Steers code round the faults of LLVM 22's back end:
///
/// - It shifts narrow lanes right by different amounts without clearing the
///   bits above them.
/// - It takes `x >= y ? x : y` for a maximum that gives the other of two zeros.
/// - The bits of a mask of more than 16 lanes cannot always be selected.
/// - At `-O0` it may compare vectors as if they were scalars.
/// - It calls `fmin` or `fmax` for each lane of a vector.
/// - With relaxed SIMD, it sums products of signed bytes by an instruction that
///   takes one factor to have 7 bits.
/// - With relaxed SIMD, it leaves it to the engine whether a product is fused
///   into a sum, and what a minimum makes of a NaN. It does so only for
///   vectors, whose results then differ from those of scalar code.

#ifndef LANEWISE_TARGET_WASM_FAULTS_H
#define LANEWISE_TARGET_WASM_FAULTS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::wasm {

/// Must follow the optimizer, which creates these forms from harmless ones.
struct AvoidFaultsPass : llvm::PassInfoMixin<AvoidFaultsPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  bool Unoptimized;
};

} // namespace lanewise::wasm

#endif
