/// \file
/// What a loop nest costs if it is left to LLVM. That is worked out by letting
/// LLVM's own vectorizers loose on a copy.

#ifndef LANEWISE_AUTOVEC_PLAN_BASELINE_H
#define LANEWISE_AUTOVEC_PLAN_BASELINE_H

#include "autovec/Pass.h"
#include "autovec/nests/Facts.h"
#include "autovec/plan/Sketch.h"
#include "autovec/plan/Timing.h"
#include "target/Target.h"

namespace lanewise::autovec {

/// For the loops that have a plan, how many times faster it makes them.
using Gains = llvm::DenseMap<const llvm::Loop *, double>;

struct Baseline {
  Timing Time;
  /// Whether LLVM's loop vectorizer takes the loop itself. For code that runs
  /// once, whether any of it is in vectors.
  bool IsVectorized;
  /// Whether it also makes the very instructions that we would.
  bool IsIdeal;
};

Baseline priceBaseline(const LoopFacts &Facts, const Gains &Inner,
                       const Analyses &With, const Target &Machine,
                       const Options &Opts, llvm::FunctionAnalysisManager &AM);

/// Makes \p To a copy of \p L. Returns the header of the copy.
llvm::BasicBlock *sketchLoop(llvm::Loop &L, const Analyses &With, Sketch &To);

/// For all of \p Copy, in which some loops are \p Planned. \p With is of that
/// sketch, and nothing more can be done with either.
Baseline priceSketch(Sketch &Copy, const Gains &Planned, const Analyses &With,
                     const Target &Machine, llvm::FunctionAnalysisManager &AM);

/// The cycles of one run of \p L, if no loop of it is vectorized.
double scalarTimeOf(llvm::Loop &L, const Analyses &With, const Target &Machine,
                    llvm::FunctionAnalysisManager &AM);

/// Whether LLVM's loop vectorizer takes \p L, of which nothing need be known.
bool isTakenByLLVM(llvm::Loop &L, const Analyses &With, const Target &Machine,
                   llvm::FunctionAnalysisManager &AM);

/// For code that runs once, from \p First up to \p End. \p Blocks are in
/// reverse post-order.
Baseline priceBaseline(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                       llvm::Instruction &First, llvm::Instruction &End,
                       const Analyses &With, const Target &Machine,
                       const Options &Opts, llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::autovec

#endif
