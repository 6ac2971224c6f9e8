#include "superword/LoopPlan.h"

#include "simd/math/Math.h"
#include "simd/safeguards/LoopVectorizerFaults.h"
#include "superword/Instructions.h"
#include "superword/LinkTime.h"
#include "superword/LoopCost.h"
#include "superword/LoopID.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace lanewise::superword {

using Kind = Recurrence::Kind;

namespace {

/// The estimates are rough, so a plan has to win clearly.
constexpr double RequiredGain = 1.25;
constexpr unsigned MaxRegistersPerValue = 4;
/// Each level of a nest is tried, so deeper ones are not.
constexpr unsigned MaxNestHeight = 4;

unsigned heightOf(const Loop &L) {
  unsigned Height = 0;
  for (const Loop *Inner : L)
    Height = std::max(Height, heightOf(*Inner));
  return Height + 1;
}

/// Whether LLVM's loop vectorizer takes the loop, provided that its accesses
/// can stay in their order.
bool suitsLLVM(const LoopFacts &Facts) {
  auto IsPlain = [](const Recurrence &R) {
    bool Guarded = R.Chain.size() > 2 &&
                   R.Operator != Intrinsic::vector_reduce_add &&
                   R.Operator != Intrinsic::vector_reduce_fadd &&
                   any_of(drop_begin(R.Chain), IsaPred<SelectInst, PHINode>);
    return !R.Store &&
           (R.Is == Kind::Previous || (R.Is == Kind::Reduction && !Guarded));
  };
  // LLVM stores lane by lane unless the stores of a loop leave no gap.
  auto LeavesGaps = [&](const Access &A) {
    auto Alike = count_if(Facts.Where.Accesses, [&](const Access &B) {
      return B.writes() && B.Object == A.Object;
    });
    return A.writes() && A.Is == Access::Kind::Exact &&
           std::abs(constantStride(A.Form).value_or(0)) > Alike * A.High;
  };
  // It would call the C library for each lane.
  auto CallsMath = [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      return simd::isVectorMath(I) && !simd::isInVectorLibrary(I);
    });
  };
  // It may be kept off the loop, since its overlap check could wrap round.
  auto StartsFar = [&](const Access &A) {
    return A.Is == Access::Kind::Exact && simd::startsFarBelowBase(A.Form.Base);
  };
  if (Facts.L.getNumBlocks() > 1 && !Facts.Memory.Checks.empty() &&
      any_of(Facts.Where.Accesses, StartsFar))
    return false;
  return none_of(Facts.Where.Accesses, LeavesGaps) && Facts.L.isInnermost() &&
         none_of(Facts.L.blocks(), CallsMath) && Facts.RunsThrough &&
         !Facts.alternates() && Facts.SquareRoots.empty() &&
         all_of(Facts.Carried.Carried, IsPlain) &&
         none_of(Facts.Where.Accesses, [](const Access &A) {
           return A.Choice || A.Is == Access::Kind::Packed;
         });
}

bool mayReorder(const LoopFacts &Facts) {
  return any_of(Facts.Memory.Orderings,
                [](const Ordering &O) { return O.Distance != 0; }) ||
         any_of(Facts.Carried.Carried,
                [](const Recurrence &R) { return R.Is == Kind::Previous; });
}

/// Whether scalar code goes through up to a block of iterations at a stop.
bool repeatsBlocks(const LoopFacts &Facts) {
  return Facts.alternates() || (Facts.mayStop() && !Facts.onlySearches());
}

/// The most lanes whose scanned loads each fit an aligned block that is safe to
/// read. On Arm, that is the granule of a memory tag.
unsigned mostScannedLanes(const LoopFacts &Facts, const simd::Target &Machine) {
  constexpr int64_t GranuleBytes = 16;
  int64_t Bytes =
      Machine.isX86() ? Machine.byteRegisterBits() / 8 : GranuleBytes;
  int64_t Most = MaxIterations;
  for (const Instruction *Load : Facts.Scanned)
    Most = std::min(Most, Bytes / Facts.accessesOf(*Load).front().High);
  return Most;
}

bool allowsMaskedTail(const LoopFacts &Facts) {
  return !Facts.mayStop() &&
         none_of(Facts.Carried.Carried, [](const Recurrence &R) {
           return R.Is == Kind::Previous || R.Is == Kind::Scan ||
                  R.Is == Kind::Held;
         });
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
    constexpr std::array Names{
        "a reduction",          "a sum kept in order",
        "a prefix scan",        "a value from the iteration before",
        "a last match",         "a value held until it changes",
        "a minimum or maximum", "its position"};
    Features.insert(Names[static_cast<size_t>(R.Is)]);
  }
  for (const Access &A : Facts.Where.Accesses)
    if (A.Is == Access::Kind::Packed)
      Features.insert(A.writes() ? "a compressing store" : "an expanding load");
  if (!Facts.Memory.Checks.empty())
    Features.insert("a check for overlap");
  std::string Text =
      formatv("vectorized {0}, {1} iterations at a time",
              Facts.L.isInnermost() ? "loop" : "outer loop", Main.Width);
  return Features.empty() ? Text : Text + " (" + join(Features, ", ") + ")";
}

class Planner {
public:
  Planner(const Analyses &With, const simd::Target &Machine,
          const Options &Opts, OptimizationRemarkEmitter &Remarks)
      : With(With), Machine(Machine), Opts(Opts), Remarks(Remarks) {}

  /// Appends the best plans for the nest of \p L. \p CostMatters tells that a
  /// loop around it will want to compare.
  void plan(Loop &L, bool CostMatters, std::vector<LoopPlan> &Plans);

private:
  std::optional<Refusal> analyze(LoopFacts &Facts) const;
  std::optional<Refusal> tryStage(const LoopFacts &Facts, unsigned Width,
                                  bool Masked,
                                  std::unique_ptr<Stage> &Result) const;
  std::optional<Refusal> planVector(LoopPlan &Plan, bool CostMatters);
  unsigned chooseWidth(const LoopFacts &Facts, const CostModel &Model,
                       unsigned Most) const;
  void addTail(LoopPlan &Plan, const CostModel &Model, double Scalar) const;
  unsigned warmUpFor(const LoopFacts &Facts, unsigned Width) const;
  void decline(const Loop &L, const Refusal &Why, bool InnerIsTaken);

  const Analyses &With;
  const simd::Target &Machine;
  const Options &Opts;
  OptimizationRemarkEmitter &Remarks;
  LoopCosts Best;
};

void Planner::decline(const Loop &L, const Refusal &Why, bool InnerIsTaken) {
  Remarks.emit([&] {
    OptimizationRemarkMissed Remark(
        PassName, InnerIsTaken ? "InnerLoopVectorized" : "LoopNotVectorized",
        L.getStartLoc(), L.getHeader());
    Remark << "loop not vectorized: ";
    const DebugLoc &Cause = Why.At->getDebugLoc();
    if (Cause && Cause.getLine() != 0 &&
        Why.At != L.getHeader()->getTerminator() &&
        !StringRef(Why.Reason).contains(describe(*Why.At)))
      Remark << describe(*Cause) << ": ";
    return Remark << Why.Reason;
  });
}

std::optional<Refusal> Planner::analyze(LoopFacts &Facts) const {
  if (Opts.OnlyDeferred && !isDeferred(Facts.L))
    return refuse(Facts.L, "it was decided on when its file was compiled");
  if (heightOf(Facts.L) > MaxNestHeight)
    return refuse(
        Facts.L, formatv("it is a nest of more than {0} loops", MaxNestHeight));
  for (const Loop *Some : Facts.L.getLoopsInPreorder())
    if (isSpokenFor(Some->getLoopID()))
      return refuse(*Some, "a pragma says how it is to be vectorized");
  return analyzeLoop(Facts, With);
}

std::optional<Refusal> Planner::tryStage(const LoopFacts &Facts, unsigned Width,
                                         bool Masked,
                                         std::unique_ptr<Stage> &Result) const {
  Result = std::make_unique<Stage>(Facts, Width, Masked);
  buildStage(*Result, With);
  return scheduleStage(*Result);
}

/// The narrowest of the widths that are about as good as the best.
unsigned Planner::chooseWidth(const LoopFacts &Facts, const CostModel &Model,
                              unsigned Most) const {
  auto [Fewest, Narrowest] = Model.lanesPerRegister();
  unsigned Registers =
      Facts.L.isInnermost() && repeatsBlocks(Facts) ? 1 : MaxRegistersPerValue;
  Most =
      std::min({Most, MaxIterations,
                std::max(Fewest * Registers,
                         std::min(Narrowest, Fewest * MaxRegistersPerValue))});
  unsigned Known = With.Evolution.getSmallConstantMaxTripCount(&Facts.L);
  if (Known != 0)
    Most = std::min(Most, std::max(2U, bit_floor(Known)));
  unsigned Width = std::min(Most, std::max(2U, Fewest));
  constexpr double Noticeable = 1.05;
  while (2 * Width <= Most &&
         Model.block(2 * Width) * Noticeable < 2 * Model.block(Width))
    Width *= 2;
  return Width;
}

/// Nothing tells how soon a loop takes an early exit, and in a sort, a parser
/// or a sparse matrix it is mostly at once. So scalar code runs for about as
/// long as entering vector code would take, and neither kind of run loses much.
unsigned Planner::warmUpFor(const LoopFacts &Facts, unsigned Width) const {
  constexpr unsigned Iterations = 8;
  // A loop of a few blocks would be left with more of a remainder than it
  // saves.
  constexpr unsigned FewBlocks = 2;
  unsigned Most = With.Evolution.getSmallConstantMaxTripCount(&Facts.L);
  if (Facts.EarlyExits.empty() || !Facts.L.isInnermost() ||
      (Most != 0 && Most <= FewBlocks * Width))
    return Facts.NeedsWarmUp ? 1 : 0;
  return Opts.IgnoreCosts ? 1 : Iterations;
}

/// Adds a stage for the iterations that do not fill a block.
void Planner::addTail(LoopPlan &Plan, const CostModel &Model,
                      double Scalar) const {
  const LoopFacts &Facts = *Plan.Facts;
  unsigned Width = Plan.Steps.front().Code->Width;
  unsigned Known = With.Evolution.getSmallConstantTripCount(&Facts.L);
  if ((Facts.mayStop() && repeatsBlocks(Facts)) || !Facts.Scanned.empty() ||
      (Known != 0 && Known % Width == 0 && !Facts.alternates()))
    return;
  bool Masked = allowsMaskedTail(Facts) && Model.masksCheaply();
  unsigned Narrow =
      Masked ? Width : std::max(2U, Model.lanesPerRegister().first);
  double Pays = std::ceil(
      RequiredGain * (Model.block(Narrow, Masked) + Model.overhead()) / Scalar);
  unsigned Min = std::max(
      Masked ? 1U : Narrow,
      Opts.IgnoreCosts ? 0U
                       : static_cast<unsigned>(std::min<double>(Pays, Width)));
  std::unique_ptr<Stage> Tail;
  if (Min < Width && !tryStage(Facts, Narrow, Masked, Tail))
    Plan.Steps.push_back({.Code = std::move(Tail), .MinIterations = Min});
}

std::optional<Refusal> Planner::planVector(LoopPlan &Plan, bool CostMatters) {
  const LoopFacts &Facts = *Plan.Facts;
  const Loop &L = Facts.L;
  Refusal LeftToLLVM = refuse(L, "LLVM's own vectorizer does as well");
  bool Plain = suitsLLVM(Facts) && !Opts.IgnoreCosts;
  if (Plain && !CostMatters && !mayReorder(Facts))
    return LeftToLLVM;

  // A dependence that cannot be reordered limits the width to its distance.
  std::unique_ptr<Stage> Trial;
  unsigned Most = mostScannedLanes(Facts, Machine);
  while (std::optional<Refusal> Why = tryStage(Facts, Most, false, Trial)) {
    unsigned Distance = 0;
    for (const Ordering &O : Facts.Memory.Orderings)
      Distance = std::max(Distance, O.Distance < Most ? O.Distance : 0);
    if (Distance < 2)
      return Why;
    Most = bit_floor(Distance);
  }

  CostModel Model(*Trial, With, Machine);
  unsigned Width = chooseWidth(Facts, Model, Most);
  // Valgrind allows no smaller load to lie partly outside an array.
  constexpr int64_t FewestScannedBytes = 4;
  for (const Instruction *Load : Facts.Scanned)
    if (Width * Facts.accessesOf(*Load).front().High < FewestScannedBytes)
      return Refusal{.At = Load,
                     .Reason = "too few of these elements could be loaded at "
                               "once ahead of the early exit"};
  double Iterations = Model.iterationsOf(L);
  double Scalar = Model.scalarIteration(Best);
  // Half a block, on average, is lost to aligning a scanned load.
  double Unaligned = Facts.Scanned.empty() ? 0 : Width / 2.0;
  double Blocks = std::floor(std::max(0.0, Iterations - Unaligned) / Width);
  double Rest = (Iterations - (Blocks * Width)) * Scalar;
  if (allowsMaskedTail(Facts) && Model.masksCheaply())
    Rest = std::min(Rest, Model.block(Width, /*Tail=*/true));
  double Vector = Model.overhead() + (Blocks * Model.block(Width)) + Rest +
                  (repeatsBlocks(Facts) ? Scalar * Width / 2 : 0);
  bool Wins = Vector * RequiredGain < Scalar * Iterations;
  if (Wins)
    Best[&L] = Vector;
  if (Plain && !Trial->Reorders)
    return LeftToLLVM;
  if (!Wins && !Opts.IgnoreCosts)
    return refuse(L, formatv("{0} iterations at a time would take about {1:f0} "
                             "cycles in all, against {2:f0} as it is",
                             Width, Vector, Scalar * Iterations));

  std::unique_ptr<Stage> Main = std::move(Trial);
  if (Main->Width != Width)
    if (std::optional<Refusal> Why = tryStage(Facts, Width, false, Main))
      return Why;
  double Saved = Scalar - (Model.block(Width) / Width);
  unsigned Min =
      Opts.IgnoreCosts
          ? Width
          : std::max(Width, static_cast<unsigned>(Model.overhead() / Saved));
  Plan.Steps.push_back({.Code = std::move(Main), .MinIterations = Min});
  addTail(Plan, Model, Scalar);
  Plan.WarmUp = warmUpFor(Facts, Width);
  return std::nullopt;
}

void Planner::plan(Loop &L, bool CostMatters, std::vector<LoopPlan> &Plans) {
  LoopPlan Own;
  Own.Facts = std::make_unique<LoopFacts>(L);
  std::optional<Refusal> Why = analyze(*Own.Facts);
  std::vector<LoopPlan> Inner;
  for (Loop *Child : L)
    plan(*Child, CostMatters || !Why, Inner);
  if (!Why)
    Why = planVector(Own, CostMatters);
  if (!Why) {
    Plans.push_back(std::move(Own));
    return;
  }
  decline(L, *Why, !Inner.empty());
  std::ranges::move(Inner, std::back_inserter(Plans));
}

} // namespace

std::vector<LoopPlan> planLoops(const Analyses &With,
                                const simd::Target &Machine,
                                const Options &Opts,
                                OptimizationRemarkEmitter &Remarks) {
  Planner Nests(With, Machine, Opts, Remarks);
  std::vector<LoopPlan> Plans;
  for (Loop *L : reverse(With.Loops))
    Nests.plan(*L, /*CostMatters=*/false, Plans);
  for (const LoopPlan &Plan : Plans)
    Remarks.emit([&] {
      const Loop &L = Plan.Facts->L;
      return OptimizationRemark(PassName, "LoopVectorized", L.getStartLoc(),
                                L.getHeader())
             << summarize(Plan);
    });
  return Plans;
}

} // namespace lanewise::superword
