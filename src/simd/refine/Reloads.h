/// \file
/// In `a[v] > 0 ? a[v] : 0`, the second load has a mask, though the first has
/// shown that every lane may be read. With the first one's mask it is cheaper,
/// and LLVM can merge the two.

#ifndef LANEWISE_SIMD_REFINE_RELOADS_H
#define LANEWISE_SIMD_REFINE_RELOADS_H

#include "llvm/IR/Function.h"

namespace lanewise::simd {

/// Returns whether \p F changed.
bool relaxReloads(llvm::Function &F);

} // namespace lanewise::simd

#endif
