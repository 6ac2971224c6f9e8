/// \file
/// The vector code goes just after the last root. Where a check is needed, what
/// it replaces stays in place as the slow path:
///
///     o = the ranges overlap
///     the scalar statements      if o
///     the vector code            if not o

#include "autovec/statements/Group.h"

#include "autovec/LoopID.h"
#include "autovec/statements/Cost.h"
#include "autovec/statements/Widen.h"
#include "block/cost/Estimator.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::autovec::pack {

using pssa::Predicate;

namespace {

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
  bool stallsNextIteration() const;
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
      return Refusal{Reason::UsedResults};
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

/// Whether the loop around soon loads what a guarded store wrote. A processor
/// hands on the value of a plain store, but waits for a masked one to finish.
bool Attempt::stallsNextIteration() const {
  constexpr int64_t Soon = 4;
  const pssa::Loop *Owner = List.owner();
  if (!Owner)
    return false;
  auto AddressOf = [&](const Instruction &I) {
    return unwound(const_cast<Value *>(getLoadStorePointerOperand(&I)), *Owner,
                   List.dataLayout());
  };
  SmallVector<Sum> Guarded;
  for (const Template::Member &M : Rerolled.Members)
    if (isa<StoreInst>(M.Original) &&
        List[List.positionOf(M.Original)].Pred != Statements.Guard)
      Guarded.push_back(AddressOf(*M.Original));
  return any_of(Owner->Items, [&](const pssa::Item &I) {
    const auto *Op = dyn_cast<pssa::Operation>(&I);
    if (Guarded.empty() || !Op || !isa<LoadInst>(Op->Inst))
      return false;
    Sum Loaded = AddressOf(*Op->Inst);
    return any_of(Guarded, [&](const Sum &Stored) {
      return Stored.sharesVariables(Loaded) &&
             any_of(seq<int64_t>(1, Soon), [&](int64_t Later) {
               return Loaded.Offset + Later * Loaded.Step == Stored.Offset;
             });
    });
  });
}

std::optional<Refusal> Attempt::weigh() {
  const pssa::Loop *Owner = List.owner();
  // Vectors in its body would keep LLVM from the loop. It does badly only where
  // strided accesses are guarded.
  if (Owner && suitsLoopVectorizer(*Owner, List.dataLayout()) &&
      (!Rerolled.GuardsMemory || 2 * Dead.size() < List.size()))
    return Refusal{Reason::LoopIsLLVMs};

  // The padding of a store overlaps the next pixel, whose load would stall.
  if (!has_single_bit(Statements.Lanes) && mayWorkInPlace())
    return Refusal{Reason::RaggedInPlace};

  ScalarCost Scalar = scalarCost(Dead, Statements, List, Ctx.Machine);
  if (Scalar.Tests < 2)
    return Refusal{Reason::BranchesRemain};
  Cycles Vector = vectorCost(Rerolled.Items, Statements.Lanes, Ctx.Machine) +
                  vectorCost(Check, Statements.Lanes, Ctx.Machine);
  if (stallsNextIteration())
    Vector += Ctx.Machine.costs()[Cost::StalledLoad];
  if (block::isClearGain(Scalar.Total / Vector))
    return std::nullopt;
  return gainsTooLittle(Reason::GroupNoGain, (Scalar.Total / Vector).mean(),
                        block::ClearGain);
}

std::optional<Refusal> Attempt::plan(bool MergeLoops) {
  for (const PerLane<pssa::Item *> &Root : Statements.Roots)
    Roots.insert_range(Root);
  for (unsigned Position : seq(Statements.FirstRoot, Statements.End + 1))
    if (Roots.contains(&List[Position]) && List.effectsAt(Position).mayStop())
      return Refusal{Reason::LoopMayStop};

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
    return Refusal{Reason::ConstantTotal};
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
      return Refusal{Reason::Uncheckable};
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
    return {.Refused = Why, .MergedLoops = MergedLoops};
  Verdict Result{.Packed = true, .Summary = summary()};
  commit();
  return Result;
}

Verdict packGroup(const Group &Statements, ListIndex &List, const Context &Ctx,
                  bool MergeLoops) {
  return Attempt(Statements, List, Ctx).run(MergeLoops);
}

} // namespace lanewise::autovec::pack
