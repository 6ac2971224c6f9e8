/// \file
/// Tests ahead of a nest that its inner loops will run, as LLVM does only at
/// -O3:
///
///     for (k...)                    if (n > 0)
///       if (n > 0)            =>      for (k...) for (j...)
///         for (j...)                else the nest as it was

#include "autovec/LoopID.h"
#include "autovec/rewrites/Steps.h"

using namespace llvm;

namespace lanewise::autovec {

/// Each guard of a loop inside \p L that is the same all the time, and what its
/// condition has to be for that loop to run.
static SmallVector<std::pair<BranchInst *, bool>> guardsIn(const Loop &L) {
  SmallVector<std::pair<BranchInst *, bool>> Guards;
  for (const Loop *Inner : loopsInside(L)) {
    BasicBlock *To = Inner->getHeader();
    BasicBlock *From = Inner->getLoopPredecessor();
    if (From && From->getSingleSuccessor())
      To = std::exchange(From, From->getSinglePredecessor());
    auto *Guard = From ? dyn_cast<BranchInst>(From->getTerminator()) : nullptr;
    if (Guard && Guard->isConditional() && L.contains(From) &&
        L.isLoopInvariant(Guard->getCondition()) && !L.isLoopExiting(From))
      Guards.emplace_back(Guard, Guard->getSuccessor(0) == To);
  }
  return Guards;
}

bool guardsInnerLoops(Loop &L, const Analyses &) {
  return !guardsIn(L).empty();
}

bool hoistGuards(Site &Here) {
  Loop &Idle = Here.makeFallback();
  for (Loop *Own : Idle.getLoopsInPreorder())
    Own->setLoopID(
        makeSettledLoopID(Own->getHeader()->getContext(), Unrolling::Never));
  markFallback(Idle);
  IRBuilder<> B(Here.checkpoint());
  Value *AllRun = B.getTrue();
  for (auto [Guard, Enters] : guardsIn(Here.loop())) {
    Value *Test = B.CreateFreeze(Guard->getCondition());
    AllRun = B.CreateAnd(Enters ? Test : B.CreateNot(Test), AllRun);
    Guard->setCondition(B.getInt1(Enters));
  }
  Here.require(AllRun);
  return true;
}

} // namespace lanewise::autovec
