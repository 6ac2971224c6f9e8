/// \file
/// The only optimization that runs before shapes are inferred, the same at
/// every level. It never applies an identity such as `0 * v == 0`, which would
/// change a shape.

#ifndef LANEWISE_RIPPLE_PREPARE_SIMPLIFY_H
#define LANEWISE_RIPPLE_PREPARE_SIMPLIFY_H

#include "llvm/IR/PassManager.h"

namespace lanewise::ripple {

/// Moves locals into registers, folds constants and the sizes of blocks, and
/// deletes what that leaves dead. Merges no blocks.
void simplify(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

} // namespace lanewise::ripple

#endif
