/// \file
/// Puts the stages of each plan in front of its loop:
///
///     a copy of the loop, for the iterations of any warm-up;  i = those
///     limit = checks pass ? iterations : 0
///     again:
///       for each stage:
///         if (enough of limit - i) (i, carried) = stage(i, carried)
///       if (i == iterations) skip the loop
///     the original loop, from iteration i
///
/// Where a stage only pauses, at a page's end or for a failed check on one
/// block, the original loop runs a few iterations and then goes to `again`.

#ifndef LANEWISE_AUTOVEC_NESTS_COMMIT_H
#define LANEWISE_AUTOVEC_NESTS_COMMIT_H

#include "autovec/plan/Planner.h"

namespace lanewise::autovec {

/// Leaves every analysis of the function out of date.
void commitPlans(llvm::MutableArrayRef<LoopPlan> Plans, const Analyses &With,
                 const Target &Machine, bool Verify);

/// The same for plans whose stages have their final code.
void insertStages(llvm::MutableArrayRef<LoopPlan> Plans, const Analyses &With,
                  const Target &Machine);

} // namespace lanewise::autovec

#endif
