/// \file
/// Makes loops of the code on blocks that are far larger than the registers, so
/// that code and compile time do not grow with the lanes.
///
///     x = load 8192 p               for each strip of 64 lanes:
///     y = x * x              =>       x = load 64 p + strip
///     store 8192 q, y                 store 64 q + strip, x * x
///
/// Lanes run in lockstep, so two accesses share a loop only if no lane of one
/// can touch what another lane of the other does. A value that outlives its
/// loop is kept on the stack.

#ifndef LANEWISE_BLOCK_TRANSFORMS_STRIPLOOPS_H
#define LANEWISE_BLOCK_TRANSFORMS_STRIPLOOPS_H

#include "target/Target.h"

namespace lanewise::block {

/// Returns whether \p F changed, and leaves its analyses up to date.
bool loopOverStrips(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                    const Target &Machine);

} // namespace lanewise::block

#endif
