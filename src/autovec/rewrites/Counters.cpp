/// \file
/// Makes an induction of an index that an inner loop counts up:
///
///     for (i...)                           for (i...; k += n)
///       for (j = 0; j < n; ++j)       =>     for (j = 0; j < n; ++j)
///         s[i] += a[k++];                      s[i] += a[k + j];

#include "autovec/nests/Stage.h"
#include "autovec/rewrites/Steps.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace lanewise::autovec {

/// What each iteration adds to \p Phi, if that is the same each time and only
/// an inner loop hides it. Otherwise null.
static const SCEV *hiddenStepOf(PHINode &Phi, Loop &L, ScalarEvolution &SE) {
  if (L.isInnermost() || !SE.isSCEVable(Phi.getType()) ||
      !isa<SCEVUnknown>(SE.getSCEV(&Phi)))
    return nullptr;
  const SCEV *Step = SE.getMinusSCEV(
      SE.getSCEVAtScope(Phi.getIncomingValueForBlock(L.getLoopLatch()), &L),
      SE.getSCEV(&Phi));
  return !isa<SCEVCouldNotCompute>(Step) && SE.isLoopInvariant(Step, &L) &&
                 isComputableAhead(Step, L, SE)
             ? Step
             : nullptr;
}

bool countsThroughInnerLoop(Loop &L, const Analyses &With) {
  return any_of(L.getHeader()->phis(), [&](PHINode &Phi) {
    return hiddenStepOf(Phi, L, With.Evolution);
  });
}

bool closeCounters(Site &Here) {
  Loop &L = Here.loop();
  ScalarEvolution &SE = Here.with().Evolution;
  IRBuilder<> B(L.getLoopLatch()->getTerminator());
  for (PHINode &Phi : L.getHeader()->phis())
    if (const SCEV *Step = hiddenStepOf(Phi, L, SE)) {
      Value *By = SCEVExpander(SE, "", /*PreserveLCSSA=*/false)
                      .expandCodeFor(Step, Step->getType(),
                                     L.getLoopPreheader()->getTerminator());
      Phi.setIncomingValueForBlock(L.getLoopLatch(),
                                   advance(B, &Phi, By, B.getInt64(1)));
    }
  return true;
}

} // namespace lanewise::autovec
