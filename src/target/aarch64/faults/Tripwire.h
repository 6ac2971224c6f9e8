/// \file
/// Keeps the faults of Faults.h out of link-time optimization.
///
/// The linker's optimizer makes the faulty forms anew, and only LLD can load a
/// plugin to remove them. So bitcode for SVE or SME leaves the compiler with a
/// tripwire that fails the link, and the plugin removes it if it is there.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_TRIPWIRE_H
#define LANEWISE_TARGET_AARCH64_FAULTS_TRIPWIRE_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Comes last before the bitcode is written.
struct LayTripwirePass : llvm::PassInfoMixin<LayTripwirePass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// AvoidFaultsPass must follow.
struct RemoveTripwirePass : llvm::PassInfoMixin<RemoveTripwirePass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::aarch64

#endif
