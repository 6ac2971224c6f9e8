/// \file
/// `std::minmax_element` compares its elements in pairs, to save comparisons.
/// For an array of numbers, this gives it the plain loop, which becomes vector
/// code:
///
///     if (x < least) keep it;  if (x >= most) keep it;
///
/// After a NaN the two may differ, so the library's own code then starts over.

#ifndef LANEWISE_AUTOVEC_REWRITES_MINMAXELEMENT_H
#define LANEWISE_AUTOVEC_REWRITES_MINMAXELEMENT_H

#include "autovec/Selection.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::autovec {

/// Runs before any optimizer, while that is still a function of its own.
struct MinMaxElementPass : llvm::PassInfoMixin<MinMaxElementPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM) const;

  Selection Selected;
};

} // namespace lanewise::autovec

#endif
