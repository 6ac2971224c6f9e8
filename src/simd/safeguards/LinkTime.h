/// \file
/// Keeps the faults of BackEndFaults.h out of link-time optimization.
///
/// The linker's optimizer makes the faulty forms anew, and only LLD can load a
/// plugin to remove them. So bitcode leaves the compiler with precautions that
/// hold under any linker, and the plugin lifts them if it is there:
///
/// - On x86, the mask of a store is hidden, so that it cannot become known.
/// - SVE and SME have no such remedy, so a tripwire fails the link.

#ifndef LANEWISE_SIMD_SAFEGUARDS_LINKTIME_H
#define LANEWISE_SIMD_SAFEGUARDS_LINKTIME_H

#include "llvm/IR/PassManager.h"

namespace lanewise::simd {

/// Comes last before the bitcode is written.
struct TakePrecautionsPass : llvm::PassInfoMixin<TakePrecautionsPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// BackEndFaultsPass must follow.
struct LiftPrecautionsPass : llvm::PassInfoMixin<LiftPrecautionsPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::simd

#endif
