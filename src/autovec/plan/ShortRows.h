/// \file
/// Plans for blocks of pixels whose width is known only at run time. It is
/// mostly 4 to 20, which a vector loop leaves to its remainder. Such rows get a
/// version of their own, with no loop in a row:
///
///     if (w is 4, 8, ... or 28 && no row overlaps)
///       for each row:
///         if (w & 16) 16 lanes;  if (w & 8) 8 lanes;  if (w & 4) 4 lanes
///     else
///       the nest as it was, to be planned like any other

#ifndef LANEWISE_AUTOVEC_PLAN_SHORTROWS_H
#define LANEWISE_AUTOVEC_PLAN_SHORTROWS_H

#include "autovec/plan/Planner.h"

namespace lanewise::autovec {

/// Whether \p L works on bytes or shorts, is all that the loop around it does,
/// and is equally long each time.
bool isRowOfPixels(const llvm::Loop &L, const Analyses &With);

/// Changes nothing in the function.
std::vector<LoopPlan> planShortRows(const Analyses &With, const Target &Machine,
                                    const Options &Opts,
                                    llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::autovec

#endif
