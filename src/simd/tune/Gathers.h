/// \file
/// Fits gathers and scatters to the target. It follows the optimizer, which has
/// by then found out which of them share an index.
///
/// - Gathers of neighbours, as of `a[i]` and `a[i + 1]`, become one of pairs.
/// - An index gets 32 bits where that cannot change an address.
/// - Where a gather would be a branch and a load for each lane, the inactive
///   lanes take the address of an active one, and the branches go.

#ifndef LANEWISE_SIMD_TUNE_GATHERS_H
#define LANEWISE_SIMD_TUNE_GATHERS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::simd {

struct FitGathersPass : llvm::PassInfoMixin<FitGathersPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::simd

#endif
