/// \file
/// Divides the results of a loop into strips that each fit the register file.
///
/// The results of an outer product form a grid, in which each row shares one
/// operand and each column another. A strip grows by whichever results need the
/// same further operands, the most numerous first. That gives it two columns
/// and as many rows as fit, with nothing known about the shape of the block.

#ifndef LANEWISE_SIMD_STRIPS_STRIPPLAN_H
#define LANEWISE_SIMD_STRIPS_STRIPPLAN_H

#include "simd/strips/Pressure.h"
#include "llvm/Analysis/LoopInfo.h"

namespace lanewise::simd {

/// For each copy of \p L, what it runs and in which order: the branches, some
/// phis of the exit block, and all that those need. There are none if they
/// would repeat more work than spilling costs.
/// Requires: \p L has no side effects and one exit block, and is in LCSSA form.
std::vector<Schedule> planStrips(const llvm::Loop &L, const Target &Machine);

} // namespace lanewise::simd

#endif
