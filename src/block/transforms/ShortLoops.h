/// \file
/// Decides which loops over blocks LLVM unrolls completely.
///
/// LLVM takes a block of any size for one instruction, and a block operation
/// for a call. So it would unroll the wrong loops: those with large blocks, and
/// not those over the fields of a record or the taps of a filter, which the
/// other transforms want to see side by side.

#ifndef LANEWISE_BLOCK_TRANSFORMS_SHORTLOOPS_H
#define LANEWISE_BLOCK_TRANSFORMS_SHORTLOOPS_H

#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace lanewise::block {

/// Comes just before LLVM's complete unrolling.
struct ShortLoopsPass : llvm::PassInfoMixin<ShortLoopsPass> {
  llvm::PreservedAnalyses run(llvm::Loop &L, llvm::LoopAnalysisManager &,
                              llvm::LoopStandardAnalysisResults &With,
                              llvm::LPMUpdater &) const;

  /// The most instructions that any loop may grow to.
  unsigned MaxSize;
};

/// Hands the loops that were kept from unrolling back to LLVM.
void releaseLoops(llvm::LoopInfo &Loops);

} // namespace lanewise::block

#endif
