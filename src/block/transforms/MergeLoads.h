/// \file
/// Replaces a masked load by an earlier one of the same memory that has all its
/// active lanes, as where an arm of an `if` reads again what its condition did.

#ifndef LANEWISE_BLOCK_TRANSFORMS_MERGELOADS_H
#define LANEWISE_BLOCK_TRANSFORMS_MERGELOADS_H

#include "target/Target.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool mergeLoads(llvm::Function &F);

/// Loads of a few bytes each, which lie side by side, become parts of one. Each
/// would otherwise go through a scalar register. So do words that are repeated
/// for a contraction, if that can take any lane of a register.
bool joinShortLoads(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                    const Target &Machine);

} // namespace lanewise::block

#endif
