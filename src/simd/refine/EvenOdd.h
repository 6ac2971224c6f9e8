/// \file
/// Widens bytes to shorts without moving them, on x86 and wide SVE.
///
/// A register of bytes needs two of shorts. Its first and second halves cost
/// shuffles across the register, there and back. Its even and odd lanes are
/// `x & 255` and `x >> 8`, and arithmetic does not mind which lanes it gets.

#ifndef LANEWISE_SIMD_REFINE_EVENODD_H
#define LANEWISE_SIMD_REFINE_EVENODD_H

#include "simd/Target.h"

namespace lanewise::simd {

/// Rewrites arithmetic that both starts and ends in whole registers of bytes.
/// Returns whether \p F changed.
bool splitEvenAndOdd(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                     const Target &Machine);

} // namespace lanewise::simd

#endif
