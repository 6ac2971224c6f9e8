/// \file
/// Tells, before shapes are known, along which dimensions two lanes may have
/// the same address. `a[i]` and `rows[v][k[i]]` have none, and `a[k[i]]` and
/// `a[i + k[i]]` have those of `i`.
///
/// A stride that only the run decides is taken not to be 0, and the rows of a
/// matrix not to overlap.

#ifndef LANEWISE_RIPPLE_LOOPS_COLLISIONS_H
#define LANEWISE_RIPPLE_LOOPS_COLLISIONS_H

#include "ripple/shapes/Variance.h"
#include "llvm/Analysis/LoopInfo.h"

namespace lanewise::ripple {

/// Requires: \p Access is a load or a store.
block::DimSet collidingDims(const llvm::Instruction &Access,
                            const Variance &Varying,
                            const llvm::LoopInfo &Loops);

} // namespace lanewise::ripple

#endif
