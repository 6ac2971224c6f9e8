/// \file
/// Decides whether one loop gains from lanes, how many it gets, and what runs
/// the iterations that do not fill a block.

#ifndef LANEWISE_AUTOVEC_PLAN_STEPS_H
#define LANEWISE_AUTOVEC_PLAN_STEPS_H

#include "autovec/plan/Baseline.h"
#include "autovec/plan/Planner.h"

namespace lanewise::autovec {

/// Completes \p Plan, which has its facts. \p Inner has the plans that it would
/// replace.
std::optional<Refusal> chooseSteps(LoopPlan &Plan, const Gains &Inner,
                                   const Analyses &With, const Target &Machine,
                                   const Options &Opts,
                                   llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::autovec

#endif
