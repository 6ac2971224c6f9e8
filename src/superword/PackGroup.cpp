/// \file
/// The vector code goes just after the last root. Where a check is needed, what
/// it replaces stays in place as the slow path:
///
///     o = the ranges overlap
///     the scalar statements      if o
///     the vector code            if not o

#include "superword/PackGroup.h"

#include "superword/LoopID.h"
#include "superword/PackCost.h"
#include "superword/PackWiden.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace lanewise::superword::pack {

using pssa::Predicate;

namespace {

/// The share of the scalar cost that the vector code must stay under.
constexpr double Margin = 0.8;

class Attempt {
public:
  Attempt(const Group &Statements, ListIndex &List, const Context &Ctx)
      : Statements(Statements), List(List), Ctx(Ctx), Body(List.body()),
        Legal(Statements, List, Ctx.Query) {}

  Verdict run(bool MergeLoops);

private:
  std::optional<Refusal> plan(bool MergeLoops);
  std::optional<Refusal> findDead();
  bool mayWorkInPlace() const;
  std::optional<Refusal> weigh();
  void commit();
  std::string summary() const;

  const Group &Statements;
  ListIndex &List;
  const Context &Ctx;
  pssa::Function &Body;
  Legality Legal;
  SmallPtrSet<const pssa::Item *, 16> Roots;
  Template Rerolled;
  Value *Total = nullptr;
  DeadItems Dead;
  pssa::ItemList Check;
  unsigned CheckAt = 0;
  Value *Overlaps = nullptr;
  bool MergedLoops = false;
};

} // namespace

/// Finds what only the roots need.
std::optional<Refusal> Attempt::findDead() {
  SmallPtrSet<const Value *, 32> Needed;
  auto Need = [&](Value *V) { Needed.insert(V); };
  auto IsSettled = [&](const Predicate *P) {
    return List.readyAt(P) <= Statements.Start;
  };
  pssa::UseWalker LiveUses(IsSettled);
  pssa::UseWalker DeadUses(IsSettled);
  LiveUses.walk(Statements.Guard, Need);
  pssa::UseWalker VectorUses;
  for (const pssa::Item &I : Rerolled.Items)
    VectorUses.walk(I, Need);

  SmallPtrSet<const Value *, 32> Released;
  for (unsigned Position : reverse(seq(Statements.Start, Statements.End + 1))) {
    const pssa::Item &I = List[Position];
    SmallVector<Instruction *, 2> Results = resultsOf(I);
    bool IsUsed = any_of(Results, [&](const Value *V) {
      return Needed.contains(V) || List.isUsedAfter(V, Statements.End);
    });
    bool IsTotal = Statements.Chain && Position == Statements.End;
    if (Roots.contains(&I) && IsUsed)
      return "other code uses what their loops compute";
    bool IsReleased =
        any_of(Results, [&](const Value *V) { return Released.contains(V); });
    if (IsTotal || Roots.contains(&I) ||
        (IsReleased && !IsUsed && List.isRemovable(Position))) {
      Dead.insert(Position);
      DeadUses.walk(I, [&](Value *V) { Released.insert(V); });
    } else {
      LiveUses.walk(I, Need);
    }
  }
  return std::nullopt;
}

bool Attempt::mayWorkInPlace() const {
  SmallPtrSet<const Value *, 4> Read, Written;
  for (const Template::Member &M : Rerolled.Members)
    if (isa<LoadInst, StoreInst>(M.Original))
      (isa<LoadInst>(M.Original) ? Read : Written)
          .insert(List.addressOf(*M.Original).Base);
  return Overlaps || set_intersects(Read, Written);
}

std::optional<Refusal> Attempt::weigh() {
  const pssa::Loop *Owner = List.owner();
  // Vectors in its body would keep LLVM from the loop. It does badly only where
  // strided accesses are guarded.
  if (Owner && suitsLoopVectorizer(*Owner, List.dataLayout()) &&
      (!Rerolled.GuardsMemory || 2 * Dead.size() < List.size()))
    return "the loop around them is left to LLVM's loop vectorizer";

  // The padding of a store overlaps the next pixel, whose load would stall.
  if (!has_single_bit(Statements.Lanes) && mayWorkInPlace())
    return "they do not fill a vector, and may work in place";

  Cost Scalar = scalarCost(Dead, Statements, List, Ctx.Machine);
  if (Scalar.Tests < 2)
    return "their branches would remain";
  double Vector = vectorCost(Rerolled.Items, Ctx.Machine).Total +
                  vectorCost(Check, Ctx.Machine).Total + (Overlaps ? 1 : 0);
  if (Vector <= Margin * Scalar.Total)
    return std::nullopt;
  if (std::isinf(Vector))
    return "the target lacks the vector instructions";
  return formatv("vector code would cost {0:F0}, against {1:F0} as it is",
                 Vector, Scalar.Total);
}

std::optional<Refusal> Attempt::plan(bool MergeLoops) {
  for (const PerLane<pssa::Item *> &Root : Statements.Roots)
    Roots.insert_range(Root);
  for (unsigned Position : seq(Statements.FirstRoot, Statements.End + 1))
    if (Roots.contains(&List[Position]) && List.effectsAt(Position).mayStop())
      return "one of their loops may not end, or calls a function";

  auto MayPack = [&](unsigned Position) {
    const auto *L = dyn_cast<pssa::Loop>(&List[Position]);
    if (Roots.contains(&List[Position]))
      return true;
    if ((L && (!MergeLoops || isSpokenFor(L->Metadata))) ||
        !Legal.mayRepeat(Position))
      return false;
    MergedLoops |= L != nullptr;
    return true;
  };
  if (auto Why =
          buildTemplate(Statements, List, MayPack, Ctx.Scratch, Rerolled))
    return Why;
  Total = widen(Rerolled, Statements, Body, Ctx.Machine);
  if (isa_and_present<Constant>(Total))
    return "their total is a constant";
  if (auto Why = findDead())
    return Why;
  if (auto Why = Legal.examine(Rerolled, Dead))
    return Why;

  if (Legal.checks() != 0) {
    CheckAt = std::max(Dead.back(), List.readyAt(Statements.Guard));
    emitInto(Check, Body, [&] {
      pssa::ListBuilder B(Body);
      Overlaps = Legal.emitCheck(B, CheckAt);
    });
    if (!Overlaps)
      return "their pointers may overlap, and that cannot be checked in "
             "advance";
    // What comes before the check runs on both paths.
    Dead.remove_if([&](unsigned Position) { return Position < CheckAt; });
  }
  return Ctx.IgnoreCosts ? std::nullopt : weigh();
}

void Attempt::commit() {
  pssa::PredicatePool &Pool = Body.Predicates;
  auto Insert = [&](pssa::ItemList &New, const Predicate *Under,
                    pssa::ItemList::iterator Before) {
    pssa::Rebaser Move(Pool, Pool.getTrue(), Under);
    for (pssa::Item &I : New)
      Move.rebase(I);
    List.items().splice(Before, New);
  };
  const Predicate *Guard = Statements.Guard;
  auto After = std::next(List[Statements.End].getIterator());
  if (!Overlaps) {
    Insert(Rerolled.Items, Guard, After);
    for (unsigned Position : Dead)
      List.items().remove(List[Position]);
    if (Total)
      Statements.Chain->Total->replaceAllUsesWith(Total);
    return;
  }

  Insert(Check, Guard, List[CheckAt].getIterator());
  Insert(Rerolled.Items, Pool.getAnd(Guard, {Overlaps, /*Negated=*/true}),
         After);
  pssa::Rebaser Slow(Pool, Guard, Pool.getAnd(Guard, {Overlaps}));
  for (unsigned Position : Dead)
    Slow.rebase(List[Position]);
}

std::string Attempt::summary() const {
  std::string Text = formatv("{0} lanes wide", Statements.Lanes);
  auto Loops = make_filter_range(Rerolled.Items, IsaPred<pssa::Loop>);
  if (!Loops.empty())
    Text += diverges(cast<pssa::Loop>(*Loops.begin()))
                ? ", co-iterating their loops"
                : ", fusing their loops";
  if (Overlaps)
    Text += ", behind a run-time check for overlap";
  return Text;
}

Verdict Attempt::run(bool MergeLoops) {
  if (std::optional<Refusal> Why = plan(MergeLoops))
    return {.Packed = false, .Text = *Why, .MergedLoops = MergedLoops};
  Verdict Result{.Packed = true, .Text = summary()};
  commit();
  return Result;
}

Verdict packGroup(const Group &Statements, ListIndex &List, const Context &Ctx,
                  bool MergeLoops) {
  return Attempt(Statements, List, Ctx).run(MergeLoops);
}

} // namespace lanewise::superword::pack
