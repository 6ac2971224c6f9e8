/// \file
/// What a stage costs. That is worked out by taking a copy of it all the way to
/// registers, so the price is that of the code which would be emitted.

#ifndef LANEWISE_AUTOVEC_PLAN_TRIAL_H
#define LANEWISE_AUTOVEC_PLAN_TRIAL_H

#include "autovec/nests/Stage.h"
#include "autovec/plan/Timing.h"

namespace lanewise::autovec {

/// It has one part. Fails if the stage cannot be scheduled, or turns out never
/// to go round.
std::optional<Timing> priceStage(const LoopFacts &Facts, unsigned Width,
                                 const Analyses &With, const Target &Machine,
                                 llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::autovec

#endif
