/// \file
/// Gives fewer lanes to a sum of narrow terms whose lanes are only ever added
/// together, so that one instruction can add several terms to each.
///
///     loop:                                     loop:
///       s = s + zext(a) * sext(b)         =>      s = dot(s, a, b)
///     reduce.add s    ; 64 lanes                reduce.add s    ; 16 lanes

#ifndef LANEWISE_SIMD_REFINE_SUMS_H
#define LANEWISE_SIMD_REFINE_SUMS_H

#include "simd/Target.h"

namespace lanewise::simd {

/// Returns whether \p F changed.
bool condenseSums(llvm::Function &F, const Target &Machine);

} // namespace lanewise::simd

#endif
