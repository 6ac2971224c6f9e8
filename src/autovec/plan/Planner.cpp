#include "autovec/plan/Planner.h"

#include "autovec/LinkTime.h"
#include "autovec/LoopID.h"
#include "autovec/Notes.h"
#include "autovec/nests/Analyze.h"
#include "autovec/plan/Baseline.h"
#include "autovec/plan/Sketch.h"
#include "autovec/plan/Steps.h"
#include "report/Journal.h"
#include "support/Marks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// Each level of a nest is tried, so deeper ones are not.
constexpr unsigned MaxNestHeight = 4;

unsigned heightOf(const Loop &L) {
  unsigned Height = 0;
  for (const Loop *Inner : L)
    Height = std::max(Height, heightOf(*Inner));
  return Height + 1;
}

std::string summarize(const LoopPlan &Plan) {
  const LoopFacts &Facts = *Plan.Facts;
  const Stage &Main = *Plan.Steps.front().Code;
  SetVector<StringRef> Features;
  if (Main.Reorders)
    Features.insert("statements reordered");
  if (!Facts.EarlyExits.empty())
    Features.insert("an early exit");
  for (const Recurrence &R : Facts.Carried.Carried) {
    constexpr std::array Names{"a reduction",
                               "a sum kept in order",
                               "a prefix scan",
                               "a value from the iteration before",
                               "a last match",
                               "a value held until it changes",
                               "a minimum or maximum",
                               "its position",
                               "a polynomial hash",
                               "a generator of random numbers",
                               "a saturating sum",
                               "a sum of sums",
                               "a count",
                               "a part lane by lane"};
    Features.insert(Names[static_cast<size_t>(R.Is)]);
  }
  for (const Access &A : Facts.Where.Accesses)
    if (A.Is == Access::Kind::Packed)
      Features.insert(A.writes() ? "a compressing store" : "an expanding load");
  if (!Facts.Serial.empty())
    Features.insert("a part lane by lane");
  if (!Facts.Memory.Checks.empty())
    Features.insert("a check for overlap");
  std::string Text =
      formatv("vectorized {0}, {1} iterations at a time",
              Facts.L.isInnermost() ? "loop" : "outer loop", Main.Width);
  if (!Features.empty())
    Text += " (" + join(Features, ", ") + ")";
  return Text + describeGain(Plan.Gain);
}

class Planner {
public:
  Planner(const Analyses &With, const Target &Machine, const Options &Opts,
          FunctionAnalysisManager &AM, OptimizationRemarkEmitter &Remarks)
      : With(With), Machine(Machine), Opts(Opts), AM(AM), Remarks(Remarks) {}

  /// Appends the best plans for the nest of \p L.
  void plan(Loop &L, std::vector<LoopPlan> &Plans);

  /// Warns of each loop that a pragma asks for in vain, so that LLVM does not.
  void settleRequests(ArrayRef<LoopPlan> Plans);

private:
  std::optional<Refusal> analyze(LoopFacts &Facts) const;
  void decline(Loop &L, const Refusal &Why, bool InnerIsTaken);

  const Analyses &With;
  const Target &Machine;
  const Options &Opts;
  FunctionAnalysisManager &AM;
  OptimizationRemarkEmitter &Remarks;
  Gains Planned;
  /// The loops whose work is done in vectors, by us or by LLVM.
  SmallPtrSet<const Loop *, 8> InVectors;
  MapVector<Loop *, Refusal> Unmet;
};

bool isVectorLoop(const Loop &L) {
  return isVectorized(*L.getHeader()->getParent()) &&
         any_of(L.blocks(), [](const BasicBlock *Code) {
           return any_of(*Code, [](const Instruction &I) {
             return I.getType()->isVectorTy();
           });
         });
}

/// Whoever has written `omp simd` need not be told to.
Refusal inViewOf(const Promise &Asked, Refusal Why) {
  if ((Why.Why == Reason::MayOverlap || Why.Why == Reason::RepeatedIndex) &&
      Asked.From == Promise::Source::Directive)
    Why.Why = Reason::NotPromised;
  return Why;
}

/// What is computed lane by lane is why a loop gains too little.
Refusal causeOf(Refusal Why, const LoopFacts &Facts) {
  Why = inViewOf(Facts.Asked, Facts.WhySerial.value_or(Why));
  if (Why.isOfCost() && !Facts.Calls.empty() &&
      !isa<IntrinsicInst, AtomicRMWInst>(Facts.Calls.front()))
    return {.Why = Reason::CallPerLane, .At = Facts.Calls.front()};
  for (const Recurrence &R : Facts.Carried.Carried)
    if (R.Is == Recurrence::Kind::Ordered && Why.isOfCost() &&
        Facts.L.isInnermost())
      return {.Why = Reason::OrderedReals,
              .At = *find_if(drop_begin(R.Chain),
                             IsaPred<BinaryOperator, CallInst>)};
  return Why;
}

/// \p First, and whatever else would stop \p L once that was mended.
SmallVector<report::Obstacle, 0> obstaclesOf(Loop &L, const Refusal &First,
                                             const Analyses &With) {
  SmallVector<report::Obstacle, 0> All{First.inWords()};
  if (is_contained({Reason::LLVMDoesAsWell, Reason::Pragma, Reason::DeepNest,
                    Reason::Unused},
                   First.Why) ||
      isLengthVersion(With.function()))
    return All;
  for (const Refusal &Why : findObstacles(L, With))
    if (report::Obstacle Next = inViewOf(Promise::of(L), Why).inWords();
        !is_contained(All, Next) &&
        (Why.At != First.At || !Why.At || Why.Why == Reason::RepeatedIndex))
      All.push_back(std::move(Next));
  // That mostly follows from a call which is handed the variable.
  if (any_of(All, [](const report::Obstacle &Some) {
        return Some.Why == Reason::Call;
      }))
    erase_if(All, [](const report::Obstacle &Some) {
      return Some.Why == Reason::EscapingLocal;
    });
  return All;
}

/// Null if \p L is not the programmer's, or if its verdict cannot wait.
report::LoopCopy *entryFor(const Loop &L) {
  report::Journal *Notes = report::Journal::of(*L.getHeader()->getParent());
  return Notes ? Notes->entryFor(L) : nullptr;
}

void Planner::decline(Loop &L, const Refusal &Why, bool InnerIsTaken) {
  // Ripple and the packing of statements have reported their own loops.
  if (!Remarks.enabled() || Sketch::isSketch(With.function()) ||
      isVectorLoop(L) || isFallback(L) || isHelper(L) ||
      any_of(L.getLoopsInPreorder(),
             [](const Loop *Some) { return isSettled(Some->getLoopID()); }))
    return;
  if (report::LoopCopy *Entry = entryFor(L)) {
    if (Entry->Obstacles.empty() || Why.Why == Reason::LLVMDoesAsWell)
      Entry->Obstacles = obstaclesOf(L, Why, With);
  } else if (!InnerIsTaken && Why.Why != Reason::LLVMDoesAsWell &&
             !isLengthVersion(With.function())) {
    OptimizationRemarkMissed Remark(AutomaticRemarks, "LoopNotVectorized",
                                    L.getStartLoc(), L.getHeader());
    Why.addTo(Remark << "loop not vectorized: ");
    Remarks.emit(Remark);
  }
}

std::optional<Refusal> Planner::analyze(LoopFacts &Facts) const {
  if (Opts.OnlyDeferred && !isDeferred(Facts.L))
    return Refusal{Reason::DecidedEarlier};
  if (heightOf(Facts.L) > MaxNestHeight)
    return beyond(MaxNestHeight, Reason::DeepNest);
  for (const Loop *Some : Facts.L.getLoopsInPreorder())
    if (Promise Asked = Promise::of(*Some);
        Asked ? Asked.Lanes == 1 || Asked.SafeLanes == 1
              : isSpokenFor(Some->getLoopID()))
      return Refusal{.Why = Reason::Pragma,
                     .At = Some == &Facts.L
                               ? nullptr
                               : Some->getHeader()->getTerminator()};
  if (isUnused(Facts.L, With))
    return Refusal{Reason::Unused};
  if (std::optional<Refusal> Why = analyzeLoop(Facts, With))
    return Why;
  if (!Opts.IgnoreCosts && Facts.crossesRows() &&
      all_of(Facts.L,
             [&](const Loop *Inner) { return InVectors.contains(Inner); }))
    return Refusal{Reason::AcrossRows};
  if (!Opts.IgnoreCosts && Facts.loadsLastResult(With.Evolution))
    return Refusal{Reason::JustStored};
  return std::nullopt;
}

void Planner::plan(Loop &L, std::vector<LoopPlan> &Plans) {
  std::vector<LoopPlan> Inner;
  for (Loop *Child : L)
    plan(*Child, Inner);
  LoopPlan Own;
  Own.Facts = std::make_unique<LoopFacts>(L);
  std::optional<Refusal> Why = analyze(*Own.Facts);
  if (!Why)
    Why = chooseSteps(Own, Planned, With, Machine, Opts, AM);
  if (!Why && !Opts.Selected.allows(With.function(), L.getStartLoc()))
    Why = Refusal{Reason::Bisected};
  if (Why && Why->Why != Reason::LLVMDoesAsWell)
    Why = causeOf(*Why, *Own.Facts);
  if (!Why || Why->Why == Reason::LLVMDoesAsWell ||
      Why->Why == Reason::AcrossRows)
    InVectors.insert(&L);
  if (!Why) {
    // Its gain is over the plans that it replaces, so those still count.
    Planned[&L] = Own.Gain;
    for (const Loop *Some : L.getLoopsInPreorder())
      Own.InNest[Some] = Planned.lookup_or(Some, 1);
    Plans.push_back(std::move(Own));
    return;
  }
  decline(L, *Why, !Inner.empty());
  if (Own.Facts->Asked && !isFallback(L))
    Unmet.insert({&L, *Why});
  std::ranges::move(Inner, std::back_inserter(Plans));
}

void Planner::settleRequests(ArrayRef<LoopPlan> Plans) {
  for (const LoopPlan &Plan : Plans)
    for (Loop *Own : Plan.Facts->L.getLoopsInPreorder()) {
      // If the outer loop's check fails, LLVM's vectors still serve the inner.
      // A sketch is priced as LLVM's code over the plan's gain, and that gain
      // is over code that heeds the pragma.
      if (Promise::of(*Own) && !Sketch::isSketch(With.function()) &&
          (Own == &Plan.Facts->L || !isTakenByLLVM(*Own, With, Machine, AM)))
        dropRequest(*Own);
      Unmet.erase(Own);
    }
  for (const auto &[L, Why] : Unmet) {
    if (is_contained({Reason::LLVMDoesAsWell, Reason::DecidedEarlier},
                     Why.Why) ||
        isTakenByLLVM(*L, With, Machine, AM))
      continue;
    dropRequest(*L);
    bool HasVectors =
        isVectorLoop(*L) ||
        (Why.isOfCost() && any_of(loopsInside(*L), [&](const Loop *Inner) {
           return InVectors.contains(Inner);
         }));
    // A linker has no lines to point at, and a version would repeat itself.
    if (HasVectors || Opts.OnlyDeferred || isLengthVersion(With.function()) ||
        Why.Why == Reason::Unused || Why.Why == Reason::Pragma ||
        Promise::of(*L).From == Promise::Source::Variant)
      continue;
    DiagnosticInfoOptimizationFailure Warning(AutomaticRemarks, "RequestNotMet",
                                              L->getStartLoc(), L->getHeader());
    Warning.insert("loop not vectorized: ");
    Why.addTo(Warning);
    Remarks.emit(Warning);
  }
}

} // namespace

std::vector<LoopPlan> planLoops(const Analyses &With, const Target &Machine,
                                const Options &Opts,
                                FunctionAnalysisManager &AM) {
  auto &Remarks =
      AM.getResult<OptimizationRemarkEmitterAnalysis>(With.function());
  Planner Nests(With, Machine, Opts, AM, Remarks);
  std::vector<LoopPlan> Plans;
  for (Loop *L : reverse(With.Loops))
    Nests.plan(*L, Plans);
  Nests.settleRequests(Plans);
  for (const LoopPlan &Plan : Plans) {
    const Loop &L = Plan.Facts->L;
    if (!Remarks.enabled() || Sketch::isSketch(With.function()) ||
        isFallback(L) || isHelper(L))
      continue;
    if (report::LoopCopy *Entry = entryFor(L)) {
      Entry->Ours.push_back(summarize(Plan));
      Entry->Gain = Plan.Gain;
      continue;
    }
    Remarks.emit(OptimizationRemark(AutomaticRemarks, "LoopVectorized",
                                    L.getStartLoc(), L.getHeader())
                 << versionLabel(With.function()) << summarize(Plan));
  }
  return Plans;
}

} // namespace lanewise::autovec
