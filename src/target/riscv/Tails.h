/// \file
/// Has the arithmetic between accesses of n lanes work on n lanes too.
/// Otherwise a loop within a last, partial block would set the vector length
/// twice for each load:
///
///     x = vp.load a, n              x = vp.load a, n
///     s = fadd s, x          =>     s = vp.fadd s, x, n
///     vp.store s, b, n              vp.store s, b, n
///
/// The back end does this itself, but not round a loop.

#ifndef LANEWISE_TARGET_RISCV_TAILS_H
#define LANEWISE_TARGET_RISCV_TAILS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::riscv {

/// No optimizer may follow, since few know these forms.
struct ShortenTailsPass : llvm::PassInfoMixin<ShortenTailsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::riscv

#endif
