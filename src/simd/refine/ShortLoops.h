/// \file
/// Has LLVM unroll the short loops that hide what RefinePass looks for: one
/// over the fields of a record, or over the taps of a filter on bytes or
/// shorts. LLVM would price them as they stand, and find them too large.

#ifndef LANEWISE_SIMD_REFINE_SHORTLOOPS_H
#define LANEWISE_SIMD_REFINE_SHORTLOOPS_H

#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace lanewise::simd {

/// Belongs just before LLVM's complete unrolling.
struct ShortLoopsPass : llvm::PassInfoMixin<ShortLoopsPass> {
  static llvm::PreservedAnalyses run(llvm::Loop &L, llvm::LoopAnalysisManager &,
                                     llvm::LoopStandardAnalysisResults &With,
                                     llvm::LPMUpdater &);
};

} // namespace lanewise::simd

#endif
