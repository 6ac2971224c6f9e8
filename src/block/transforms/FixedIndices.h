/// \file
/// Makes a load and a shuffle of an access whose lanes lie in a pattern that is
/// known, though it is no stride:
///
///     gather p, <0, 0, 1, ...>    =>    shuffle (load p), <0, 0, 1, ...>
///
/// So it does for a store that only permutes, and for a load under a constant
/// mask.

#ifndef LANEWISE_BLOCK_TRANSFORMS_FIXEDINDICES_H
#define LANEWISE_BLOCK_TRANSFORMS_FIXEDINDICES_H

#include "target/Target.h"

#include "llvm/IR/PassManager.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool shuffleFixedIndices(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                         const Target &Machine);

} // namespace lanewise::block

#endif
