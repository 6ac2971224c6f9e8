/// \file
/// Replaces the strided accesses of a function, in groups where it can.
///
///     store p[2i], x          if p and q are apart:
///     y = load q[2i + 1]  =>    y = load q[2i + 1]; store p[2i...], x and y
///     store p[2i + 1], y      else:
///                               the three, one by one

#ifndef LANEWISE_SIMD_REFINE_GROUPS_H
#define LANEWISE_SIMD_REFINE_GROUPS_H

#include "simd/Target.h"

namespace lanewise::simd {

/// Returns whether \p F had any. Leaves the analyses in \p AM out of date.
/// Slow code is reported under the name \p Pass, unless that is null.
bool lowerStridedAccesses(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                          const Target &Machine, const char *Pass);

} // namespace lanewise::simd

#endif
