/// \file
/// Comparisons of consecutive indices with a scalar, as in `first + lane < n`,
/// by counting lanes. The indices are mostly wider than the data.

#ifndef LANEWISE_SIMD_BOUNDS_H
#define LANEWISE_SIMD_BOUNDS_H

#include "simd/Values.h"

namespace lanewise::simd {

/// Fails unless \p I is such a comparison.
std::optional<Widened> widenBound(Emitter &E, const llvm::ICmpInst &I,
                                  llvm::ArrayRef<AffineOperand> Operands);

} // namespace lanewise::simd

#endif
