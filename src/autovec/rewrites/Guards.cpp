/// \file
/// Tests ahead of a nest that its inner loops will run, as LLVM does only at
/// -O3:
///
///     for (k...)                    if (n > 0)
///       if (n > 0)            =>      for (k...) for (j...)
///         for (j...)                else the nest as it was

#include "autovec/LoopID.h"
#include "autovec/plan/Sketch.h"
#include "autovec/rewrites/Steps.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

struct Guard {
  BranchInst *Branch;
  /// What its condition has to be for the loop to run.
  bool Enters;
  const Loop *Of;
};

/// Whether \p Test compares something that the count of \p Inner is made from.
/// Any other test, such as of a flag, may well fail.
bool testsCount(Value *Test, const Loop &Inner, ScalarEvolution &SE) {
  if (auto *Frozen = dyn_cast<FreezeInst>(Test))
    Test = Frozen->getOperand(0);
  // A sketch has lost the test, which has passed in the real function.
  if (isa<Argument>(Test) && Sketch::isSketch(*Inner.getHeader()->getParent()))
    return true;
  const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(&Inner);
  auto IsInCount = [&](const SCEV *Leaf) {
    return isa<SCEVUnknown, SCEVAddRecExpr>(Leaf) &&
           SCEVExprContains(Count, [&](const SCEV *S) { return S == Leaf; });
  };
  auto *Compare = dyn_cast<ICmpInst>(Test);
  return Compare && !isa<SCEVCouldNotCompute>(Count) &&
         any_of(Compare->operand_values(), [&](Value *Side) {
           return SCEVExprContains(SE.getSCEV(Side), IsInCount);
         });
}

/// Those of the loops inside \p L that are the same all the time.
SmallVector<Guard> guardsIn(const Loop &L, const Analyses &With) {
  SmallVector<Guard> Guards;
  for (const Loop *Inner : loopsInside(L)) {
    BasicBlock *To = Inner->getHeader();
    BasicBlock *From = Inner->getLoopPredecessor();
    if (From && From->getSingleSuccessor())
      To = std::exchange(From, From->getSinglePredecessor());
    auto *Jump = From ? dyn_cast<BranchInst>(From->getTerminator()) : nullptr;
    if (Jump && Jump->isConditional() && L.contains(From) &&
        L.isLoopInvariant(Jump->getCondition()) && !L.isLoopExiting(From) &&
        testsCount(Jump->getCondition(), *Inner, With.Evolution))
      Guards.push_back(
          {.Branch = Jump, .Enters = Jump->getSuccessor(0) == To, .Of = Inner});
  }
  return Guards;
}

/// Spares the code for the loops of \p Fallback that need every guard to pass.
void settleIdleLoops(Loop &Fallback, const Analyses &With) {
  SmallVector<Guard> Guards = guardsIn(Fallback, With);
  for (Loop *Own : Fallback.getLoopsInPreorder())
    if (all_of(Guards, [&](const Guard &Some) {
          return any_of(Guards, [&](const Guard &Around) {
            return Around.Of->contains(Own) &&
                   Around.Branch->getCondition() == Some.Branch->getCondition();
          });
        }))
      Own->setLoopID(
          makeSettledLoopID(Own->getHeader()->getContext(), Unrolling::Never));
}

} // namespace

bool guardsInnerLoops(Loop &L, const Analyses &With) {
  return !guardsIn(L, With).empty();
}

bool hoistGuards(Site &Here) {
  Loop &Fallback = Here.makeFallback();
  settleIdleLoops(Fallback, Here.with());
  markFallback(Fallback);
  IRBuilder<> B(Here.checkpoint());
  Value *AllRun = B.getTrue();
  for (const Guard &Own : guardsIn(Here.loop(), Here.with())) {
    Value *Test = B.CreateFreeze(Own.Branch->getCondition());
    AllRun = B.CreateAnd(Own.Enters ? Test : B.CreateNot(Test), AllRun);
    Own.Branch->setCondition(B.getInt1(Own.Enters));
  }
  Here.require(AllRun);
  return true;
}

} // namespace lanewise::autovec
