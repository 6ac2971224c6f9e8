/// \file
/// Chooses which loop of each nest becomes lanes, if any, and how many.

#ifndef LANEWISE_AUTOVEC_PLAN_PLANNER_H
#define LANEWISE_AUTOVEC_PLAN_PLANNER_H

#include "autovec/Pass.h"
#include "autovec/nests/Stage.h"

namespace lanewise::autovec {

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
  llvm::SmallVector<Step, 3> Steps = {};
  /// Whether each step is one block, half as wide as the one before, in a copy
  /// of the enclosing loop that takes only the rows which they can cover.
  bool IsForShortRows = false;
  /// Whether it is one of the other rows of pixels, which mostly have just a
  /// few whole blocks.
  bool IsRow = false;
  /// Whether LLVM would have vectorized it, which is now needless.
  bool ReplacesLLVM = false;
  /// How many times faster than without it the loop is expected to be.
  double Gain = 1;
  /// The same for each loop of its nest, which multiply.
  llvm::DenseMap<const llvm::Loop *, double> InNest = decltype(InNest)();
};

/// Plans for loops of which none contains another. Changes nothing in the
/// function, and leaves a remark for each loop.
std::vector<LoopPlan> planLoops(const Analyses &With, const Target &Machine,
                                const Options &Opts,
                                llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::autovec

#endif
