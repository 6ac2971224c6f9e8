/// \file
/// Rewrites of scalar loops that clear the way for vectors.
///
/// They are tried on a sketch of the loop, and the function itself is changed
/// only if that then gets vectors and is clearly faster.

#ifndef LANEWISE_AUTOVEC_REWRITES_REWRITES_H
#define LANEWISE_AUTOVEC_REWRITES_REWRITES_H

#include "autovec/Pass.h"

namespace lanewise::autovec {

/// Returns whether \p F has changed.
bool rewriteLoops(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                  const Target &Machine, const Options &Opts);

/// The cycles of one run of \p L, with the best of the rewrites and the plans.
double bestTimeOf(llvm::Loop &L, llvm::FunctionAnalysisManager &AM,
                  const Target &Machine, const Options &Opts);

} // namespace lanewise::autovec

#endif
