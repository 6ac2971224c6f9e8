/// \file
/// Widens bytes to shorts without moving them.
///
/// A register of bytes needs two of shorts. Its first and second halves cost
/// shuffles across the register, there and back. Its even and odd lanes are
/// `x & 255` and `x >> 8`, and arithmetic does not mind which lanes it gets.

#ifndef LANEWISE_BLOCK_TRANSFORMS_EVENODD_H
#define LANEWISE_BLOCK_TRANSFORMS_EVENODD_H

#include "target/Target.h"

namespace lanewise::block {

/// Rewrites arithmetic that both starts and ends in whole registers of bytes.
/// Returns whether \p F changed.
bool splitEvenAndOdd(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                     const Target &Machine);

} // namespace lanewise::block

#endif
