/// \file
/// Unrolls the innermost loops of Ripple code on AArch64, where LLVM leaves any
/// loop over vectors as it is.
///
/// - A small loop over a tile is unrolled completely, for the common case that
///   the tile is full (CommonCase.h).
/// - Any other small loop is unrolled until its own overhead matters little.
///
/// No operation is reordered. A loop with an unroll pragma is left to LLVM, and
/// -fno-unroll-loops counts as one.

#ifndef LANEWISE_TARGET_AARCH64_PASSES_UNROLL_H
#define LANEWISE_TARGET_AARCH64_PASSES_UNROLL_H

#include "llvm/Analysis/LoopInfo.h"

namespace lanewise::aarch64 {

/// Offers the loops of \p F to UnrollPass, wherever they are later inlined.
void offerLoopsForUnrolling(llvm::Function &F);
bool wasOffered(const llvm::Loop &L);

/// Belongs where loops have been simplified, and a clean-up is still to come.
struct UnrollPass : llvm::PassInfoMixin<UnrollPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::aarch64

#endif
