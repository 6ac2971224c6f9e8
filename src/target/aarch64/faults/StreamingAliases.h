/// \file
/// Keeps the mode, and the share of ZA, that a call through an alias or an
/// ifunc needs. LLVM 22 reads them from the call only if that is indirect, and
/// otherwise from its callee, where an alias has none. So the call is made
/// indirect.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_STREAMINGALIASES_H
#define LANEWISE_TARGET_AARCH64_FAULTS_STREAMINGALIASES_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Must not precede a link. LLD crashes on bitcode that takes the address of an
/// ifunc.
struct StreamingAliasesPass : llvm::PassInfoMixin<StreamingAliasesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::aarch64

#endif
