/// \file
/// Comparisons of consecutive indices with a scalar, as in `first + lane < n`,
/// by counting lanes. The indices are mostly wider than the data.

#ifndef LANEWISE_BLOCK_WIDEN_BOUNDS_H
#define LANEWISE_BLOCK_WIDEN_BOUNDS_H

#include "block/widen/Values.h"

namespace lanewise::block {

/// Fails unless \p I is such a comparison.
std::optional<Widened> widenBound(Builder &B, const llvm::ICmpInst &I,
                                  llvm::ArrayRef<AffineOperand> Operands);

} // namespace lanewise::block

#endif
