/// \file
/// Aligns the stack of a function that is bound to spill in a loop.
///
/// By the time that x86's back end spills, it has given away the register that
/// aligning takes. Spills of 32 or 64 bytes then straddle cache lines.

#ifndef LANEWISE_TARGET_X86_ALIGNSPILLS_H
#define LANEWISE_TARGET_X86_ALIGNSPILLS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::x86 {

struct AlignSpillsPass : llvm::PassInfoMixin<AlignSpillsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::x86

#endif
