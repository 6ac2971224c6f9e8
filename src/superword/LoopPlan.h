/// \file
/// Chooses which loop of each nest becomes lanes, if any, and how many.

#ifndef LANEWISE_SUPERWORD_LOOPPLAN_H
#define LANEWISE_SUPERWORD_LOOPPLAN_H

#include "superword/LoopStage.h"
#include "superword/SuperVectorize.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"

namespace lanewise::superword {

struct LoopPlan {
  struct Step {
    std::unique_ptr<Stage> Code;
    /// With fewer iterations left, it does not pay.
    unsigned MinIterations;
  };

  std::unique_ptr<LoopFacts> Facts;
  /// The iterations that run as scalar code before any stage.
  unsigned WarmUp = 0;
  /// Scheduled, widest first. What they leave, the original loop does.
  llvm::SmallVector<Step, 2> Steps;
};

/// Plans for loops of which none contains another. Changes nothing in the
/// function, and leaves a remark for each loop.
std::vector<LoopPlan> planLoops(const Analyses &With,
                                const simd::Target &Machine,
                                const Options &Opts,
                                llvm::OptimizationRemarkEmitter &Remarks);

} // namespace lanewise::superword

#endif
