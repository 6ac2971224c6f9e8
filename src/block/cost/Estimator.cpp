#include "block/cost/Estimator.h"

#include "block/cost/Variation.h"
#include "pssa/Items.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::block {

using pssa::Predicate;
using Unit = Usage::Unit;

namespace {

/// The share of branches on data that are mispredicted, where nothing is known.
/// Real data often does far worse. But it need not, and vector code has to be
/// no slower then either.
constexpr double AssumedMisses = 0.03;
/// The operations that a core overlaps, from one run of a loop to the next.
constexpr double Window = 200;
/// By how much LLVM unrolls a small loop whose count is known on entry.
constexpr double Unrolling = 4;
/// A block with no more rows stays in the cache, however far apart they are.
constexpr double CachedRows = 32;

} // namespace

/// Adds up one list.
class Estimator::List {
public:
  List(Estimator &Owner, const Predicate *Base) : Owner(Owner), Base(Base) {}
  /// For the list of \p Around, which goes round \p Count times.
  List(Estimator &Owner, const pssa::Loop &Around, double Count)
      : Values(std::in_place, Around, Owner.Machine), Owner(Owner),
        Around(&Around), Count(Count) {
    for (const pssa::Item &Next : Around.Items)
      if (!isa<pssa::GatedPhi>(Next))
        for (const Predicate *P = Next.Pred; !P->isTrue(); P = P->parent())
          if (!Busy.insert(keyOf(P, P->literal().Negated)).second &&
              P->kind() == Predicate::Kind::And)
            break;
  }

  void add(const pssa::Item &Next);
  double frequencyOf(const Predicate *P);
  /// The longest way from a mu back to itself.
  Cycles longestCycle();

  std::optional<LoopValues> Values;
  Usage Work, Once;
  Cycles InnerLoops;

private:
  void addLoop(const pssa::Loop &L);
  void addTest(const Predicate *P, double Runs);
  bool isOnData(const pssa::Literal &Test) const;
  double chanceOf(const Predicate *P) const;
  using Outcome = std::tuple<const Predicate *, const Value *, unsigned>;
  static Outcome keyOf(const Predicate *P, bool Negated) {
    return {P->parent(), P->literal().Condition, Negated};
  }
  bool leaves(const Predicate *P) const {
    return Around && areExclusive(P, Around->Continue) &&
           !areExclusive(P->parent(), Around->Continue);
  }
  bool stays(const Predicate *P) const {
    return Around && Around->Continue->isWithin(P);
  }

  Estimator &Owner;
  const CostTable &Costs = Owner.Machine.costs();
  const Predicate *Base = nullptr;
  const pssa::Loop *Around = nullptr;
  double Count = 1;
  DenseMap<const Predicate *, double> Frequencies;
  DenseSet<std::pair<const Predicate *, const Value *>> Tested;
  /// The outcomes under which there is work.
  DenseSet<Outcome> Busy;
};

bool Estimator::List::isOnData(const pssa::Literal &Test) const {
  const auto *Compare = dyn_cast<ICmpInst>(Test.Condition);
  auto IsIrregular = [&](const Value *V) {
    return Values->of(V) == Variation::Irregular;
  };
  return !Values || (Compare ? any_of(Compare->operands(), IsIrregular)
                             : IsIrregular(Test.Condition));
}

double Estimator::List::chanceOf(const Predicate *P) const {
  const pssa::Literal &Test = P->literal();
  if (isOnData(Test) || knownChanceOf(Test) || !Test.Cases.empty())
    return lanewise::chanceOf(Test);
  // A test of a counter with nothing to do otherwise is one for a border.
  constexpr double Inside = 0.9;
  bool Own = Busy.contains(keyOf(P, Test.Negated));
  bool Other = Busy.contains(keyOf(P, !Test.Negated));
  return Own == Other ? 0.5 : Own ? Inside : 1 - Inside;
}

void Estimator::List::addTest(const Predicate *P, double Runs) {
  const pssa::Literal &Test = P->literal();
  if (!Owner.owns(Test.Condition) ||
      !Tested.insert({P->parent(), Test.Condition}).second)
    return;
  ++Owner.Tests;
  Work.Operations += Runs;
  Work.add(Unit::Branches,
           Runs * Costs[Cost::Branch] * (Test.Cases.empty() ? 1 : 3));
  if (!isOnData(Test) || leaves(P) || stays(P))
    return;
  // A profile does not tell how regular the outcomes are.
  std::optional<double> Chance = knownChanceOf(Test);
  double Misses = Chance ? std::min(*Chance, 1 - *Chance) / 2 : AssumedMisses;
  Work.add(Unit::Stalls, Runs * Misses * Costs[Cost::Misprediction]);
}

double Estimator::List::frequencyOf(const Predicate *P) {
  if (P->isTrue() || (Base && Base->isWithin(P)))
    return 1;
  if (auto Known = Frequencies.find(P); Known != Frequencies.end())
    return Known->second;
  double Result = 0;
  for (const Predicate *Term : P->terms())
    Result = std::min(1.0, Result + frequencyOf(Term));
  if (P->kind() == Predicate::Kind::And) {
    Result = frequencyOf(P->parent());
    addTest(P, Result);
    if (leaves(P))
      Result /= std::max(1.0, Count);
    else if (!stays(P))
      Result *= chanceOf(P);
  }
  return Frequencies[P] = Result;
}

void Estimator::List::addLoop(const pssa::Loop &L) {
  ++Owner.Tests;
  frequencyOf(L.Pred);
  // The guard of a loop nearly always passes, unless more is known.
  double Runs = 1;
  for (const Predicate *P = L.Pred; !P->isTrue(); P = P->parent())
    if (P->kind() == Predicate::Kind::And && !stays(P))
      Runs *= knownChanceOf(P->literal()).value_or(1);

  auto [Run, Gain] = Owner.expect(L);
  Iteration Each = Owner.iterationOf(L, Run.Count);
  // The next run of a short loop starts before this one has ended.
  double Serial = Run.When == Trips::Known::OnExit
                      ? 1
                      : std::min(1.0, Run.Count * Each.Operations / Window);
  double Surprise = std::array{0.0, 0.5, 1.0}[static_cast<size_t>(Run.When)];
  InnerLoops +=
      Runs * (Run.Count * longer(Each.Work, Serial * Each.Wait) / Gain +
              std::min(1.0, Run.Count) * Surprise * Costs[Cost::Misprediction]);
  Work.add(Each.Once, Runs);
  Work.Operations += Runs * Run.Count * Each.Operations;
}

void Estimator::List::add(const pssa::Item &Next) {
  if (const auto *L = dyn_cast<pssa::Loop>(&Next)) {
    addLoop(*L);
    return;
  }
  double Runs = frequencyOf(Next.Pred);
  if (const auto *Phi = dyn_cast<pssa::GatedPhi>(&Next)) {
    for (const Predicate *Gate : Phi->Gates)
      frequencyOf(Gate);
    return;
  }
  const Instruction &I = *cast<pssa::Operation>(Next).Inst;
  if (!Values || Values->needs(I))
    Work.add(Owner.usageOf(I), Runs);
  else if (Values->runsOnce(I))
    Once.add(Owner.usageOf(I));
}

Cycles Estimator::List::longestCycle() {
  Cycles Longest = Values->carriesInMemory()
                       ? Costs[Cost::LoadLatency] + Costs[Cost::AddLatency]
                       : 0;
  for (pssa::Mu Carried : Around->Mus) {
    if (Values->of(Carried.Node) != Variation::Irregular)
      continue;
    DenseMap<const Value *, Cycles> Ready{{Carried.Node, 0}};
    for (const pssa::Item &Next : Around->Items) {
      if (isa<pssa::Loop>(Next))
        continue;
      const Instruction *I = resultsOf(Next).front();
      for (const Value *Operand : I->operand_values())
        if (auto Found = Ready.find(Operand); Found != Ready.end()) {
          Cycles Done =
              Found->second +
              frequencyOf(Next.Pred) * latencyOf(*I, *Operand, Owner.Machine);
          Ready[I] = longer(Ready.lookup(I), Done);
        }
    }
    Longest = longer(Longest, Ready.lookup(Carried.next()));
  }
  return Longest;
}

Estimator::Iteration Estimator::iterationOf(const pssa::Loop &L, double Count) {
  const CostTable &Costs = Machine.costs();
  List Body(*this, L, Count);
  for (const pssa::Item &Next : L.Items)
    Body.add(Next);
  Body.frequencyOf(L.Continue);

  auto [Changing, Steady] = Body.Values->spills();
  Usage &Work = Body.Work;
  Work.add(Unit::Stores, Changing * Costs[Cost::Store]);
  Work.add(Unit::Loads, (Changing + Steady) * Costs[Cost::Load]);
  Work.add(Unit::FrontEnd, 2 * Changing * Costs[Cost::Instruction]);
  if (expect(L).Run.When != Trips::Known::Always || Count > CachedRows)
    Work.add(Unit::Stalls,
             Body.Values->distantLines() * Costs[Cost::CacheLine] / 2);

  // Counting, and jumping back.
  bool Unrolled =
      expect(L).Run.When != Trips::Known::OnExit &&
      !findOptionMDForLoopID(L.Metadata, "llvm.loop.unroll.runtime.disable") &&
      !findOptionMDForLoopID(L.Metadata, "llvm.loop.unroll.disable");
  double Jumps = Unrolled ? 1 / Unrolling : 1;
  Work.add(Unit::FrontEnd, 2 * Jumps * Costs[Cost::Instruction]);
  return {.Work = longer(Work.cycles(), Jumps) + Body.InnerLoops,
          .Wait = Body.longestCycle(),
          .Operations = Work.Operations + 2 * Jumps,
          .Once = Body.Once};
}

Cycles Estimator::cyclesOf(ArrayRef<const pssa::Item *> Items,
                           const Predicate *Base) {
  List Top(*this, Base);
  for (const pssa::Item *Next : Items)
    Top.add(*Next);
  Operations += Top.Work.Operations;
  return Top.Work.cycles() + Top.InnerLoops;
}

Cycles Estimator::cyclesOf(const pssa::ItemList &Items) {
  return cyclesOf(SmallVector<const pssa::Item *>(make_pointer_range(Items)));
}

} // namespace lanewise::block
