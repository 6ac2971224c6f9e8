/// \file
/// Makes the variants for `omp declare simd`, and clears the way for the loops
/// under `omp simd`: it inlines what they call, and lets their math functions
/// take vector forms, which do not set `errno`.

#ifndef LANEWISE_AUTOVEC_OPENMP_SIMDBODIES_H
#define LANEWISE_AUTOVEC_OPENMP_SIMDBODIES_H

#include "autovec/Selection.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::autovec {

/// Runs on Clang's IR before any optimizer.
struct SimdBodiesPass : llvm::PassInfoMixin<SimdBodiesPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  /// If not, it only makes the variants, which other files may call.
  bool Vectorizes;
  Selection Selected;
};

/// Whether a pragma asks for a loop of \p M to be vectorized.
bool hasRequests(const llvm::Module &M);

} // namespace lanewise::autovec

#endif
