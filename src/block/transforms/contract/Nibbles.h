/// \file
/// Finds the factors of a contraction in which each byte is one function of
/// half a packed byte, however that is spelled, for a target that has a table
/// for it:
///
///     (w[v / 2] >> v % 2 * 4 & 15) - 8    =>    nibbles w, <-8, -7, ..., 7>

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_NIBBLES_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_NIBBLES_H

#include "target/Target.h"

namespace lanewise::block {

/// It uses one table at most. Returns whether \p F changed.
bool findNibbles(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                 const Target &Machine);

} // namespace lanewise::block

#endif
