#include "autovec/rewrites/Rewrites.h"

#include "analysis/Profile.h"
#include "autovec/LoopID.h"
#include "autovec/Notes.h"
#include "autovec/plan/Baseline.h"
#include "autovec/plan/Planner.h"
#include "autovec/rewrites/Steps.h"
#include "block/cost/Estimator.h"
#include "support/Sanitizers.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include <set>

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// Each rewrite analyses the function anew, so there are only so many.
constexpr unsigned MaxRewritten = 48;
constexpr unsigned MaxInstructions = 600;
/// A loop that is known to be shorter is not worth a check.
constexpr double FewestTrips = 12;

struct Step {
  /// Null if it tests that itself.
  bool (*Applies)(Loop &, const Analyses &);
  bool (*Run)(Site &);
};

struct Recipe {
  /// For the remark.
  StringLiteral Text;
  /// Whether it is worth a trial.
  bool (*Suits)(Loop &, const Analyses &);
  ArrayRef<Step> Steps;
  /// What it gains beyond the estimate, which takes a row that is read from end
  /// to end to be in the first level of cache.
  double FromCache = 1;
};

template <auto... Tests> bool allOf(Loop &L, const Analyses &With) {
  return (Tests(L, With) && ...);
}

constexpr Step Unpack{hasPairs, unpackPairs};
constexpr Step Keep{nullptr, keepInRegisters};
constexpr Step Split{dividesCounter, splitAtQuotient};
constexpr Step Enter{guardsInnerLoops, hoistGuards};
constexpr Step Separate{nullptr, separateArrays};
constexpr Step Interchange{updatesRowInPlace, interchange};
constexpr Step Jam{reusesLoads, unrollAndJam};

constexpr Step Unpacking[] = {Unpack};
constexpr Step UnpackingAndKeeping[] = {Unpack, Keep};
constexpr Step Keeping[] = {Keep};
constexpr Step Rerolling[] = {{nullptr, rerollSearch}};
constexpr Step Splitting[] = {Keep, Split};
constexpr Step SplittingTwice[] = {Keep, Split, Split};
constexpr Step SplittingAndKeeping[] = {Split, Keep};
constexpr Step Unrolling[] = {{sharesElements, unrollByDivisor}};
constexpr Step Closing[] = {{countsThroughInnerLoop, closeCounters}};
constexpr Step Inspecting[] = {Enter, {looksUpAddresses, inspectTables}};
constexpr Step Tiling[] = {Enter, Separate, Interchange, Jam};
constexpr Step Interchanging[] = {Enter, Separate, Interchange};
constexpr Step Jamming[] = {Jam};
constexpr Step Distributing[] = {Separate, {writesSeveralArrays, distribute}};

constexpr Recipe Recipes[] = {
    {"took pairs of floats apart", hasPairs, Unpacking},
    {"took pairs of floats apart, and kept members in registers", hasPairs,
     UnpackingAndKeeping},
    {"made a nest of a loop that divides its counter, and kept members in "
     "registers",
     allOf<dividesCounter, reloadsSteadyValues>, SplittingAndKeeping},
    {"made a nest of a loop that divides its counter", dividesCounter,
     Splitting},
    {"made a nest of a loop that divides its counter twice", dividesCounter,
     SplittingTwice},
    {"unrolled the iterations that share an element", sharesElements,
     Unrolling},
    {"worked out a count that runs through an inner loop",
     countsThroughInnerLoop, Closing},
    {"kept in registers what the loop's stores might change, behind a check",
     reloadsSteadyValues, Keeping},
    {"rolled up an unrolled search", isUnrolledSearch, Rerolling},
    {"checked the addresses that the loop looks up", looksUpAddresses,
     Inspecting},
    {"interchanged the inner loops, and jammed several iterations together",
     allOf<updatesRowInPlace, reusesLoads>, Tiling, 1.3},
    {"interchanged two loops", updatesRowInPlace, Interchanging},
    {"jammed several iterations together", reusesLoads, Jamming},
    {"distributed the loop", writesSeveralArrays, Distributing},
};

void simplify(Function &F, FunctionAnalysisManager &AM) {
  AM.invalidate(F, PreservedAnalyses::none());
  LoopPassManager OnLoops;
  OnLoops.addPass(LoopRotatePass());
  OnLoops.addPass(LICMPass(LICMOptions()));
  FunctionPassManager Passes;
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(InstCombinePass());
  Passes.addPass(ADCEPass());
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(createFunctionToLoopPassAdaptor(LoopDeletionPass()));
  Passes.addPass(createFunctionToLoopPassAdaptor(std::move(OnLoops),
                                                 /*UseMemorySSA=*/true));
  Passes.addPass(InstCombinePass());
  Passes.run(F, AM);
}

class Rewriter {
public:
  Rewriter(Function &Real, FunctionAnalysisManager &AM, const Target &Machine,
           const Options &Opts)
      : Real(Real), AM(AM), Machine(Machine), Opts(Opts) {}

  bool run();
  double bestTimeOf(Loop &L);

private:
  bool apply(const Recipe &Own, Function &F, unsigned Number);
  std::optional<Cycles> timeWith(const Recipe *Own, Loop &L,
                                 const Analyses &With);
  void choose(Loop &L, const Analyses &With);

  Function &Real;
  FunctionAnalysisManager &AM;
  const Target &Machine;
  const Options &Opts;
  /// With the gain that is expected.
  MapVector<Loop *, std::pair<const Recipe *, double>> Chosen;
};

/// To the loops that have been chosen for it. Returns whether its last step
/// has worked.
bool Rewriter::apply(const Recipe &Own, Function &F, unsigned Number) {
  bool Worked = false;
  for (const Step &Next : Own.Steps) {
    SmallVector<BasicBlock *> Headers;
    for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
      if (recipeOf(*L) == Number)
        Headers.push_back(L->getHeader());
    bool Ran = false;
    for (BasicBlock *Header : Headers) {
      Site Here(*Header, Machine, AM, /*IsTrial=*/&F != &Real);
      bool Applies = Here.loop().isLoopSimplifyForm() &&
                     (!Next.Applies || Next.Applies(Here.loop(), Here.with()));
      Worked = Applies && Next.Run(Here);
      Ran |= Applies;
    }
    if (Ran)
      simplify(F, AM);
  }
  return Worked;
}

/// How long \p L takes after \p Own, unless that is null, with the best plans.
std::optional<Cycles> Rewriter::timeWith(const Recipe *Own, Loop &L,
                                         const Analyses &With) {
  Sketch Copy(With, AM);
  BasicBlock *Header = sketchLoop(L, With, Copy);
  Function &F = Copy.function();
  if (Own) {
    setRecipe(*AM.getResult<LoopAnalysis>(F).getLoopFor(Header), 1);
    if (!apply(*Own, F, 1))
      return std::nullopt;
  }
  if (Opts.IgnoreCosts)
    return Own ? 0 : 1;
  Analyses Inside(F, AM);
  for (Loop *Some : Inside.Loops.getLoopsInPreorder())
    if (isFallback(*Some))
      for (Loop *Rare : Some->getLoopsInPreorder()) {
        Rare->setLoopID(makeSettledLoopID(F.getContext()));
        expectTrips(*Rare, 0);
      }
  Gains Planned;
  for (const LoopPlan &Plan : planLoops(Inside, Machine, Opts, AM))
    Planned.insert_range(Plan.InNest);
  Baseline Result = priceSketch(Copy, Planned, Inside, Machine, AM);
  return Own && !Result.IsVectorized ? std::nullopt
                                     : std::optional(Result.Time.Entry);
}

bool mayRewrite(const Loop &L, const Analyses &With) {
  size_t Size = 0;
  for (const BasicBlock *Block : L.blocks())
    Size += Block->size();
  return Size <= (Promise::of(L) ? 4 : 1) * MaxInstructions &&
         L.isSafeToClone() && L.getLoopLatch() && L.getLoopPredecessor() &&
         !isUnused(L, With) &&
         none_of(L.getLoopsInPreorder(), [](const Loop *Some) {
           return isSpokenFor(Some->getLoopID()) && !Promise::of(*Some);
         });
}

/// The outermost loop that gains takes all those inside it.
void Rewriter::choose(Loop &L, const Analyses &With) {
  const Recipe *Best = nullptr;
  std::optional<Cycles> ToBeat;
  double Gain = 1;
  for (const Recipe &Own : Recipes) {
    if (Chosen.size() == MaxRewritten || !mayRewrite(L, With) ||
        !Own.Suits(L, With) ||
        (!Opts.IgnoreCosts && L.isInnermost() &&
         tripsOf(L, With, /*EndsSoon=*/false).Count < FewestTrips))
      continue;
    expectProfiledTrips(L, With);
    std::optional<Cycles> After = timeWith(&Own, L, With);
    if (After)
      After = *After / Own.FromCache;
    if (After && !ToBeat)
      ToBeat = timeWith(nullptr, L, With);
    if (!After || !ToBeat)
      continue;
    if (Opts.IgnoreCosts ? !Best : block::isClearGain(*ToBeat / *After)) {
      Best = &Own;
      Gain *= Opts.IgnoreCosts ? 1 : (*ToBeat / *After).mean();
      ToBeat = After;
    }
  }
  if (Best && Opts.Selected.allows(Real, L.getStartLoc()))
    Chosen[&L] = {Best, Gain};
  else
    for (Loop *Inner : L)
      choose(*Inner, With);
}

double Rewriter::bestTimeOf(Loop &L) {
  Analyses With(Real, AM);
  double Best = timeWith(nullptr, L, With).value().mean();
  for (const Recipe &Own : Recipes)
    if (mayRewrite(L, With) && Own.Suits(L, With))
      if (std::optional<Cycles> After = timeWith(&Own, L, With))
        Best = std::min(Best, After->mean() / Own.FromCache);
  return Best;
}

bool Rewriter::run() {
  if (AM.getResult<LoopAnalysis>(Real).empty())
    return false;
  {
    Analyses With(Real, AM);
    for (Loop *L : With.Loops)
      choose(*L, With);
  }
  std::set<const Recipe *> Needed;
  for (auto [L, Choice] : Chosen) {
    auto [Own, Gain] = Choice;
    AM.getResult<OptimizationRemarkEmitterAnalysis>(Real).emit([&] {
      return OptimizationRemark(AutomaticRemarks, "LoopRewritten",
                                L->getStartLoc(), L->getHeader())
             << Own->Text << describeGain(Gain);
    });
    setRecipe(*L, Own - Recipes + 1);
    Needed.insert(Own);
  }
  for (const Recipe *Own : Needed)
    apply(*Own, Real, Own - Recipes + 1);
  return !Needed.empty();
}

} // namespace

double bestTimeOf(Loop &L, FunctionAnalysisManager &AM, const Target &Machine,
                  const Options &Opts) {
  return Rewriter(*L.getHeader()->getParent(), AM, Machine, Opts).bestTimeOf(L);
}

bool rewriteLoops(Function &F, FunctionAnalysisManager &AM,
                  const Target &Machine, const Options &Opts) {
  // A sanitizer would add a check for each lane of all that larger code.
  return !checksAccesses(F) && Rewriter(F, AM, Machine, Opts).run();
}

} // namespace lanewise::autovec
