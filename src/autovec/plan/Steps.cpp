#include "autovec/plan/Steps.h"

#include "autovec/plan/ShortRows.h"
#include "autovec/plan/Trial.h"
#include "block/cost/Estimator.h"
#include "support/Marks.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <map>

using namespace llvm;

namespace lanewise::autovec {

using block::isClearGain;
using Kind = Recurrence::Kind;

namespace {

/// What a wider block has to gain, for it is more code and suits short runs
/// less.
constexpr double Noticeable = 1.1;
/// How much more a block costs when it is masked, or narrower than is best.
constexpr double TailFactor = 1.4;
constexpr unsigned MaxRegistersPerValue = 4;
/// The rows of a block of pixels are seldom much longer.
constexpr unsigned LongestRow = 32;

/// Whether scalar code goes through up to a block of iterations at a stop.
bool repeatsBlocks(const LoopFacts &Facts) {
  return Facts.alternates() || (Facts.mayStop() && !Facts.onlySearches());
}

/// The most lanes whose scanned loads each fit an aligned block that is safe to
/// read.
unsigned mostScannedLanes(const LoopFacts &Facts, const Target &Machine) {
  int64_t Bytes = Machine.readableBytes();
  int64_t Most = MaxIterations;
  for (const Instruction *Load : Facts.Scanned)
    Most = std::min(Most, Bytes / Facts.accessesOf(*Load).front().High);
  return Most;
}

bool allowsMaskedTail(const LoopFacts &Facts) {
  return !Facts.mayStop() && Facts.Serial.empty() && Facts.Calls.empty() &&
         none_of(Facts.Carried.Carried, [](const Recurrence &R) {
           return is_contained({Kind::Previous, Kind::Scan, Kind::Held,
                                Kind::Horner, Kind::Congruential,
                                Kind::SumOfSums},
                               R.Is);
         });
}

/// Whether it searches numbers from where the loop around it has got to, as for
/// the runs of zeros in a block. Runs in text may well be long.
bool resumes(const LoopFacts &Facts, const Analyses &With) {
  const Loop *Around = Facts.L.getParentLoop();
  return Around && any_of(Facts.Where.Accesses, [&](const Access &A) {
           return A.Is == Access::Kind::Exact && A.High > 1 &&
                  !A.Form.Stride->isZero() &&
                  SCEVExprContains(A.Form.Base, [&](const SCEV *Part) {
                    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
                    return Leaf && isa<PHINode>(Leaf->getValue()) &&
                           !With.Evolution.isLoopInvariant(Leaf, Around);
                  });
         });
}

/// Whether its early exit is likely to come within a few iterations.
bool endsSoon(const LoopFacts &Facts, const Analyses &With) {
  if (Facts.EarlyExits.empty())
    return false;
  // It moves data along an array until it finds a place, as an insertion does.
  if (any_of(Facts.Memory.Orderings,
             [](const Ordering &O) { return O.Distance != 0; }))
    return true;
  if (resumes(Facts, With))
    return true;
  // Each run has a bound of its own in memory, as the row of a sparse matrix
  // has.
  const Loop *Around = Facts.L.getParentLoop();
  return Around && Facts.BackEdges &&
         SCEVExprContains(Facts.BackEdges, [&](const SCEV *Part) {
           const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
           auto *Load = Leaf ? dyn_cast<LoadInst>(Leaf->getValue()) : nullptr;
           return Load && !With.Evolution.isLoopInvariant(
                              With.Evolution.getSCEV(Load->getPointerOperand()),
                              Around);
         });
}

class StepChooser {
public:
  StepChooser(LoopPlan &Plan, const Analyses &With, const Target &Machine,
              const Options &Opts, FunctionAnalysisManager &AM)
      : Plan(Plan), Facts(*Plan.Facts), With(With), Machine(Machine),
        Opts(Opts), AM(AM), Run(tripsOf(Facts.L, With, endsSoon(Facts, With))) {
  }

  std::optional<Refusal> run(const Gains &Inner);

private:
  std::optional<Refusal> tryStage(unsigned Width, Stage::Form Is,
                                  std::unique_ptr<Stage> &Result) const;
  std::optional<Refusal> findWidest();
  void survey(const Stage &Scheduled);
  const std::optional<Timing> &price(unsigned Width);
  Cycles entryOf(const Timing &Own) const;
  Cycles totalAt(unsigned Width);
  unsigned chooseWidth();
  void addTail();
  void replaceLLVM();
  unsigned warmUpFor(unsigned Width) const;
  void explain(unsigned Width);
  std::optional<Refusal> objection(unsigned Width);

  LoopPlan &Plan;
  const LoopFacts &Facts;
  const Analyses &With;
  const Target &Machine;
  const Options &Opts;
  FunctionAnalysisManager &AM;
  Trips Run;

  /// The most lanes that are legal.
  unsigned Widest = 0;
  /// The lanes that a register holds of the widest data, and of the narrowest.
  unsigned FewestLanes = UINT_MAX, MostLanes = 0;
  /// Whether a last, partial block can be masked without a branch per lane.
  bool MasksTail = false;
  Baseline Rival = {};
  bool HasInnerPlans = false;
  std::map<unsigned, std::optional<Timing>> Prices;
};

std::optional<Refusal>
StepChooser::tryStage(unsigned Width, Stage::Form Is,
                      std::unique_ptr<Stage> &Result) const {
  Result = std::make_unique<Stage>(Facts, Width, Is);
  buildStage(*Result, With);
  return scheduleStage(*Result);
}

void StepChooser::survey(const Stage &Scheduled) {
  MasksTail = allowsMaskedTail(Facts);
  auto Note = [&](Type *Ty) {
    FewestLanes = std::min(FewestLanes, Machine.lanesOf(Ty));
    MostLanes = std::max(MostLanes, Machine.lanesOf(Ty));
  };
  for (const Instruction &Copy : instructions(*Scheduled.Scratch)) {
    const Instruction *I = Scheduled.Originals.lookup(&Copy);
    if (!I || Scheduled.Shapes.Lanes[&Copy].isScalar())
      continue;
    if (isa<LoadInst, StoreInst>(I)) {
      Type *Ty = getLoadStoreType(I);
      Note(Ty);
      MasksTail &=
          Machine.masksMemory(FixedVectorType::get(Ty, Machine.lanesOf(Ty)));
    } else if (I->getType()->isFloatingPointTy() ||
               (isa<PHINode>(I) && With.Loops.isLoopHeader(I->getParent()) &&
                !I->getType()->isIntegerTy(1))) {
      Note(I->getType());
    }
  }
  for (const Recurrence &R : Facts.Carried.Carried)
    if (!R.isInMemory() && !R.Counter && R.Is != Kind::Count &&
        !R.Current->getType()->isIntegerTy(1))
      Note(R.Current->getType());
  if (MostLanes == 0)
    Note(Type::getInt32Ty(Scheduled.Scratch->getContext()));
}

/// A dependence that cannot be reordered limits the width to its distance.
std::optional<Refusal> StepChooser::findWidest() {
  std::unique_ptr<Stage> Scheduled;
  // The copies of private locals are to stay in the first level of cache.
  constexpr uint64_t MostPrivateBytes = 32768;
  Widest = std::min<uint64_t>(
      mostScannedLanes(Facts, Machine),
      bit_floor(MostPrivateBytes / std::max<uint64_t>(1, Facts.Own.Bytes)));
  for (unsigned Given : {Facts.Asked.SafeLanes, Facts.Asked.Lanes})
    if (Given > 1)
      Widest = std::min(Widest, bit_floor(Given));
  while (std::optional<Refusal> Why =
             tryStage(Widest, Stage::Form::Loop, Scheduled)) {
    unsigned Distance = 0;
    for (const Ordering &O : Facts.Memory.Orderings)
      Distance = std::max(Distance, O.Distance < Widest ? O.Distance : 0);
    if (Distance < 2)
      return Why;
    Widest = bit_floor(Distance);
  }
  survey(*Scheduled);
  if (Facts.Asked.Lanes != 0)
    return std::nullopt;
  // The serial part is written out for each lane.
  constexpr unsigned MostTurns = 16;
  if (!Facts.Serial.empty())
    Widest = std::min(Widest, MostTurns);
  unsigned Registers =
      Facts.L.isInnermost() && repeatsBlocks(Facts) ? 1 : MaxRegistersPerValue;
  Widest = std::min(
      Widest,
      std::max(FewestLanes * Registers,
               std::min(MostLanes * Registers,
                        FewestLanes * MaxRegistersPerValue * Registers)));
  // Only a sum gains from more registers in the few steps that a row has.
  Plan.IsRow = isRowOfPixels(Facts.L, With);
  if (Plan.IsRow && Facts.Carried.Carried.size() == Facts.Reloaded.size())
    Widest = std::min(Widest, std::max(MostLanes, LongestRow));
  if (unsigned Most = With.Evolution.getSmallConstantMaxTripCount(&Facts.L))
    Widest = std::min(Widest, bit_floor(Most));
  Widest = std::max(2U, Widest);
  return std::nullopt;
}

const std::optional<Timing> &StepChooser::price(unsigned Width) {
  auto [Entry, IsNew] = Prices.try_emplace(Width);
  if (IsNew)
    Entry->second = priceStage(Facts, Width, With, Machine, AM);
  return Entry->second;
}

/// With the checks, and the branches that lead into a stage and out of it.
Cycles StepChooser::entryOf(const Timing &Own) const {
  constexpr double Branches = 4;
  constexpr double PerCheck = 2;
  // Finding the best lane and then its position is one long chain.
  constexpr double PerPosition = 40;
  double Positions = count_if(Facts.Carried.Carried, [](const Recurrence &R) {
    return R.Is == Kind::Follower;
  });
  return Own.Entry + Branches + PerPosition * Positions +
         PerCheck * static_cast<double>(Facts.Memory.Checks.size() +
                                        Facts.Where.Assumptions.size());
}

Cycles StepChooser::totalAt(unsigned Width) {
  const Timing &Own = price(Width).value();
  Cycles Block = Width * Own.pace();
  Trips Left = Run;
  // Half a block, on average, is lost to aligning a scanned load, and half is
  // repeated at a stop.
  double Lost = (!Facts.Scanned.empty() + repeatsBlocks(Facts)) * Width / 2.0;
  double WarmUp = std::min<double>(Left.Count, warmUpFor(Width));
  Left.Count -= WarmUp;
  Lost += WarmUp;
  Cycles Blocks = takeSteps(Left, Width) * Block;
  Cycles Rest = Left.Count * Rival.Time.lastPace(Run);
  // What is too short for us still goes to LLVM's narrower loops.
  if (Left.Count > 0 && Rival.IsVectorized)
    Rest = shorter(Rest, Rival.Time.of(Left));
  if (Left.Count > 0 && MasksTail)
    Rest = shorter(Rest, TailFactor * Block + Own.Entry);
  else if (Left.Count > 0 && Width > FewestLanes && !Facts.mayStop()) {
    double Narrow = takeSteps(Left, FewestLanes) * FewestLanes;
    Rest = shorter(Rest, Narrow * TailFactor * Block / Width + Own.Entry +
                             Left.Count * Rival.Time.lastPace(Run));
  }
  return entryOf(Own) + Blocks + Rest + Lost * Rival.Time.lastPace(Run);
}

/// The narrowest of the widths that are about as good as the best.
unsigned StepChooser::chooseWidth() {
  if (Facts.Asked.Lanes != 0)
    return Widest;
  auto Pace = [&](unsigned Width) {
    return price(Width) ? price(Width)->pace().mean() : INFINITY;
  };
  unsigned First = std::clamp(
      std::min(MostLanes, FewestLanes * MaxRegistersPerValue), 2U, Widest);
  // A row starts from fewer, unless those are no gain.
  if (Plan.IsRow && First > LongestRow && price(LongestRow) &&
      !objection(LongestRow))
    First = LongestRow;
  // What a lane would take if a block never waited, counted or handed anything
  // to the next.
  auto Floor = [&](unsigned Width) {
    double PerBlock = 1 + 3.0 * Facts.Carried.Carried.size();
    if (!price(Width) || !Facts.L.isInnermost())
      return 0.0;
    return (price(Width)->Parts.front().Work.mean() - PerBlock) / Width;
  };
  // A trial takes time, so none is made that could not change the outcome.
  if (!Opts.IgnoreCosts &&
      Floor(First) * Noticeable > Rival.Time.pace(Run).mean())
    return First;
  auto MayGain = [&](unsigned Width) {
    constexpr double Counting = 2;
    return price(Width) &&
           ((Pace(Width) + Floor(Width)) / 2 * Noticeable < Pace(Width) ||
            Counting / Width > (Noticeable - 1) * price(Width)->length());
  };
  // Where time is the same, fewer instructions leave more of the core to
  // others.
  auto Gains = [&](unsigned Width) {
    if (Pace(2 * Width) > Pace(Width) ||
        (Facts.L.isInnermost() &&
         totalAt(2 * Width).mean() > Noticeable * totalAt(Width).mean()))
      return false;
    return Pace(2 * Width) * Noticeable < Pace(Width) ||
           price(2 * Width)->length() * Noticeable < price(Width)->length();
  };
  unsigned Width = First;
  // A core does not look far enough ahead to overlap two long blocks, but the
  // registers of one block are computed side by side. No estimate shows that.
  auto OverlapsBetter = [&](unsigned Width) {
    constexpr double LongBlock = 40, Tolerance = 1.2;
    return Facts.Asked && Facts.Serial.empty() && Facts.Calls.empty() &&
           price(Width) && price(Width)->length() * FewestLanes > LongBlock &&
           2 * Width <= MaxRegistersPerValue * FewestLanes &&
           price(2 * Width) &&
           totalAt(2 * Width).mean() < Tolerance * totalAt(Width).mean();
  };
  // Nor does any show that joined registers share their instructions.
  auto Joins = [&](unsigned Width) {
    return 2 * Width <= Machine.joinedRegisters() * FewestLanes &&
           Machine.joinedRegisters() > 1 && price(Width) &&
           Pace(2 * Width) <= Pace(Width);
  };
  while (2 * Width <= Widest && (OverlapsBetter(Width) || Joins(Width) ||
                                 (MayGain(Width) && Gains(Width))))
    Width *= 2;
  // Wide data may run out of registers, and so may whole records.
  constexpr unsigned FewRegisters = 16;
  int64_t Pairs = 1;
  for (const Access &A : Facts.Where.Accesses)
    if (A.writes() && A.Is == Access::Kind::Exact &&
        Machine.registers() <= FewRegisters)
      Pairs = std::max(Pairs, std::abs(constantStride(A.Form).value_or(0)) /
                                  (2 * A.High));
  while (Width <= First &&
         Width * Pairs >= MaxRegistersPerValue * FewestLanes && Width > 2 &&
         Pace(Width / 2) < Pace(Width))
    Width /= 2;
  return Width;
}

/// Nothing tells how soon a loop takes an early exit, and in a parser or a hash
/// table it is mostly at once. So it starts as unrolled scalar code, for long
/// enough to have saved what entering vector code takes.
unsigned StepChooser::warmUpFor(unsigned Width) const {
  constexpr unsigned Iterations = 24;
  // A loop of a few blocks would be left with more of a remainder than it
  // saves.
  constexpr unsigned FewBlocks = 2;
  unsigned Most = With.Evolution.getSmallConstantMaxTripCount(&Facts.L);
  if (Facts.EarlyExits.empty() || !Facts.L.isInnermost() ||
      (Most != 0 && Most <= Iterations + FewBlocks * Width))
    return Facts.NeedsWarmUp ? 1 : 0;
  return Opts.IgnoreCosts ? 1 : Iterations;
}

/// Adds a stage for the iterations that do not fill a block.
void StepChooser::addTail() {
  unsigned Width = Plan.Steps.back().Code->Width;
  if ((Facts.mayStop() && repeatsBlocks(Facts)) || !Facts.Scanned.empty() ||
      (Run.When == Trips::Known::Always && std::fmod(Run.Count, Width) == 0 &&
       !Facts.alternates()))
    return;
  // Even one register holds more pixels than many a row has.
  constexpr unsigned Fewest = 4, MostSteps = 8;
  unsigned Narrow = MasksTail ? Width : std::max(2U, FewestLanes);
  if (!MasksTail && Narrow > MostSteps)
    Narrow = std::max(Fewest, Width / MostSteps);
  unsigned Min = MasksTail ? 1 : Narrow;
  if (Min >= Width)
    return;
  const Timing &Own = price(Width).value();
  auto Pays = [&](double Count) {
    Cycles Vector =
        (MasksTail ? Width : Count * std::max(1U, FewestLanes / Narrow / 2)) *
        TailFactor * Own.pace();
    return isClearGain(Count * Rival.Time.overlappedPace(Run) /
                       (Vector + entryOf(Own)));
  };
  while (!Opts.IgnoreCosts && Min < Width && !Pays(Min))
    Min += MasksTail ? 1 : Narrow;
  std::unique_ptr<Stage> Tail;
  if (Min < Width &&
      !tryStage(Narrow, MasksTail ? Stage::Form::Masked : Stage::Form::Loop,
                Tail))
    Plan.Steps.push_back({.Code = std::move(Tail), .MinIterations = Min});
}

/// Takes on the shortest runs that LLVM would have had in vectors. Its own
/// loops, which would double the code, are then needless.
void StepChooser::replaceLLVM() {
  unsigned Narrowest = UINT_MAX;
  for (const Timing::Part &Theirs : Rival.Time.Parts)
    if (Theirs.Step > 1)
      Narrowest =
          std::min(Narrowest, bit_floor(static_cast<unsigned>(Theirs.Step)));
  Plan.ReplacesLLVM = Narrowest >= Plan.Steps.back().MinIterations;
  std::unique_ptr<Stage> Tail;
  if (Plan.ReplacesLLVM || Facts.mayStop() ||
      Narrowest >= Plan.Steps.front().Code->Width ||
      tryStage(Narrowest, Stage::Form::Loop, Tail))
    return;
  while (Plan.Steps.size() > 1 &&
         (Plan.Steps.back().Code->isMasked() ||
          Plan.Steps.back().Code->Width < std::max(2 * Narrowest, LongestRow)))
    Plan.Steps.pop_back();
  Plan.Steps.push_back({.Code = std::move(Tail), .MinIterations = Narrowest});
  Plan.ReplacesLLVM = true;
}

void StepChooser::explain(unsigned Width) {
  if (isLengthVersion(With.function()))
    return;
  const Loop &L = Facts.L;
  AM.getResult<OptimizationRemarkEmitterAnalysis>(With.function()).emit([&] {
    return OptimizationRemarkAnalysis(AutomaticRemarks, "Cost", L.getStartLoc(),
                                      L.getHeader())
           << formatv("an iteration takes about {0:f2} cycles {1}, and "
                      "{2:f2} in blocks of {3}",
                      Rival.Time.pace(Run).mean(),
                      Rival.IsVectorized ? "in LLVM's vectors" : "as it is",
                      price(Width)->pace().mean(), Width)
                  .str();
  });
}

/// Why blocks of \p Width are not worth having, if they are not.
std::optional<Refusal> StepChooser::objection(unsigned Width) {
  const Timing &Own = price(Width).value();
  Cycles Before = Rival.Time.of(Run);
  Cycles After = totalAt(Width);
  // What a pragma asks for only has to be no slower. Where it is about as fast
  // as lanes in its inner loops, the programmer knows which is longer.
  double NoSlower = HasInnerPlans ? 0.8 : 1.0;
  // The lanes of a variant come and go in registers, which that price ignores.
  if (Facts.Asked.From == Promise::Source::Variant && Facts.Serial.empty())
    NoSlower = 0;
  if (double Gain = (Before / After).mean();
      Facts.Asked && !Facts.crossesRows())
    return Gain >= NoSlower
               ? std::nullopt
               : std::optional(gainsTooLittle(Reason::NoGain, Gain, NoSlower));
  // Joined registers take as long as single ones, so between two vector loops
  // it is mostly the instructions that differ.
  if (Machine.joinedRegisters() > 1 && Rival.IsVectorized &&
      !Rival.Time.Parts.empty()) {
    constexpr double Fewer = 1.5;
    if (Own.length() * Fewer > Rival.Time.length())
      return Refusal{Reason::MoreInstructions};
    if ((Before / After).least() >= 1)
      return std::nullopt;
  }
  // The addresses of many rows do not fit the registers, as the price assumes.
  constexpr double AcrossRows = 1.3;
  double Needed = block::ClearGain * (Facts.crossesRows() ? AcrossRows : 1);
  if ((Before / After).mean() < Needed || !isClearGain(Before / After))
    return gainsTooLittle(Reason::NoGain, (Before / After).mean(), Needed);
  // Only a constant count makes a gain at the end of a loop worth having.
  if (Run.When != Trips::Known::Always &&
      !isClearGain(Rival.Time.pace(Run) / Own.pace()))
    return Refusal{Reason::NoGainWhenLong};
  // The estimates are not so rough as to be wrong by this much.
  constexpr double Certain = 4;
  if (!Rival.IsVectorized && !Rival.Time.Parts.empty() &&
      (Before / After).least() < Certain && Own.length() >= Rival.Time.length())
    return Refusal{Reason::MoreInstructions};
  return std::nullopt;
}

std::optional<Refusal> StepChooser::run(const Gains &Inner) {
  if (std::optional<Refusal> Why = findWidest())
    return Why;
  HasInnerPlans = any_of(loopsInside(Facts.L), [&](const Loop *Some) {
    return Inner.contains(Some);
  });
  Rival = priceBaseline(Facts, Inner, With, Machine, Opts, AM);
  // A mask on records is taken apart for each piece of them. With many, that is
  // slower than LLVM's narrower loop.
  constexpr int FewFields = 4;
  if (Rival.IsVectorized && !Opts.IgnoreCosts &&
      !Machine.accessesRecords(2, /*Masked=*/true))
    MasksTail &= count_if(Facts.Where.Accesses, [](const Access &A) {
                   return A.Is == Access::Kind::Exact &&
                          std::abs(constantStride(A.Form).value_or(0)) > A.High;
                 }) <= FewFields;
  // A walk down a column waits for the cache, however its lanes are fetched.
  bool WalksDown = any_of(Facts.Where.Accesses, [](const Access &A) {
    constexpr int64_t CacheLine = 64;
    return A.Is == Access::Kind::Exact &&
           std::abs(constantStride(A.Form).value_or(0)) > CacheLine;
  });
  // Where only a pragma lets it reorder a sum, LLVM adds up its lanes one by
  // one.
  bool EndsSlowly = any_of(Facts.Carried.Carried, [](const Recurrence &R) {
    return R.Is == Kind::Reduction &&
           R.Current->getType()->isFloatingPointTy() && !R.Flags.allowReassoc();
  });
  if (((Rival.IsIdeal && !EndsSlowly) || (Rival.IsVectorized && WalksDown)) &&
      !Opts.IgnoreCosts)
    return Refusal{Reason::LLVMDoesAsWell};
  unsigned Width = chooseWidth();
  // Valgrind allows no smaller load to lie partly outside an array.
  constexpr int64_t FewestScannedBytes = 4;
  for (const Instruction *Load : Facts.Scanned)
    if (Width * Facts.accessesOf(*Load).front().High < FewestScannedBytes)
      return Refusal{.Why = Reason::ShortScan, .At = Load};
  std::unique_ptr<Stage> Main;
  if (std::optional<Refusal> Why = tryStage(Width, Stage::Form::Loop, Main))
    return Why;

  if (!price(Width))
    return Refusal{Reason::NoBlocks};
  const Timing &Own = price(Width).value();
  Cycles Before = Rival.Time.of(Run);
  Cycles After = totalAt(Width);
  Cycles Saved = Rival.Time.pace(Run) - Own.pace();
  if (std::optional<Refusal> Why = objection(Width); Why && !Opts.IgnoreCosts)
    return Rival.IsVectorized ? Refusal{Reason::LLVMDoesAsWell} : Why;

  explain(Width);
  Plan.Gain = std::max(1.0, (Before / After).mean());
  double Pays = Opts.IgnoreCosts || Run.When == Trips::Known::Always
                    ? 0
                    : (entryOf(Own) / Saved).most();
  // The scalar iterations of a short run do not wait for each other for long.
  constexpr double ShortRun = 32;
  if (Pays != 0 && Pays < ShortRun && !Rival.IsVectorized)
    Pays = std::min(
        ShortRun,
        (entryOf(Own) /
         longer(Rival.Time.overlappedPace(Run) - Own.pace(), Saved / ShortRun))
            .most());
  Plan.Steps.push_back(
      {.Code = std::move(Main),
       .MinIterations =
           std::max(Width, static_cast<unsigned>(std::min(Pays, Run.Count)))});
  Plan.IsRow &= Plan.Steps.front().MinIterations <= std::max(Width, LongestRow);
  // A short run should not pay for the registers of a whole block.
  unsigned Narrow = Plan.IsRow ? LongestRow : Width;
  if (Facts.Asked && Facts.Asked.Lanes == 0 && MasksTail)
    Narrow = std::min(Narrow, std::max(2U, FewestLanes));
  if (std::unique_ptr<Stage> Next; Width > Narrow && price(Narrow) &&
                                   !tryStage(Narrow, Stage::Form::Loop, Next))
    Plan.Steps.push_back({.Code = std::move(Next), .MinIterations = Narrow});
  addTail();
  if (Rival.IsVectorized)
    replaceLLVM();
  // A narrower loop would take no less to enter.
  if (Plan.ReplacesLLVM ||
      (Plan.Steps.size() > 1 && Plan.Steps[1].Code->isLoop()))
    Plan.Steps.front().MinIterations = Width;
  Plan.WarmUp = warmUpFor(Width);
  return std::nullopt;
}

} // namespace

std::optional<Refusal> chooseSteps(LoopPlan &Plan, const Gains &Inner,
                                   const Analyses &With, const Target &Machine,
                                   const Options &Opts,
                                   FunctionAnalysisManager &AM) {
  return StepChooser(Plan, With, Machine, Opts, AM).run(Inner);
}

} // namespace lanewise::autovec
