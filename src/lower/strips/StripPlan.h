/// \file
/// Divides the results of a loop into strips that each fit the register file.
///
/// The results of an outer product form a grid, in which each row shares one
/// operand and each column another. A strip grows by whichever results need the
/// same further operands, so nothing need be known about the shape of the
/// block. It is tried as a square and as long strips both ways, and the cost
/// model chooses.

#ifndef LANEWISE_LOWER_STRIPS_STRIPPLAN_H
#define LANEWISE_LOWER_STRIPS_STRIPPLAN_H

#include "lower/strips/Pressure.h"
#include "llvm/Analysis/LoopInfo.h"

namespace lanewise::lower {

/// For each copy of \p L, what it runs and in which order: the branches, some
/// phis of the exit block, and all that those need. There are none if they
/// would repeat more work than spilling costs.
/// Requires: \p L has no side effects and one exit block, and is in LCSSA form.
std::vector<Schedule> planStrips(const llvm::Loop &L, const Target &Machine);

} // namespace lanewise::lower

#endif
