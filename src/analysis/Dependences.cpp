#include "analysis/Dependences.h"

#include "analysis/Instructions.h"
#include "analysis/Overlap.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"

#include <numeric>

using namespace llvm;

namespace lanewise {

using CheckKind = OverlapCheck::Kind;

namespace {

constexpr unsigned MaxChecks = 40;

/// A number that divides \p S whatever its unknowns are; 0 if it is zero.
int64_t knownFactor(const SCEV *S) {
  if (const auto *Known = dyn_cast<SCEVConstant>(S))
    return Known->getAPInt().isSignedIntN(40)
               ? std::abs(Known->getAPInt().getSExtValue())
               : 1;
  if (isa<SCEVMulExpr>(S))
    return isa<SCEVConstant>(S->operands().front())
               ? knownFactor(S->operands().front())
               : 1;
  if (!isa<SCEVAddExpr, SCEVAddRecExpr>(S))
    return 1;
  int64_t Factor = 0;
  for (const SCEV *Part : S->operands())
    Factor = std::gcd(Factor, knownFactor(Part));
  return Factor;
}

/// \p S as a small constant times the rest.
std::pair<int64_t, const SCEV *> asMultiple(const SCEV *S,
                                            ScalarEvolution &SE) {
  const auto *Factor = isa<SCEVMulExpr>(S)
                           ? dyn_cast<SCEVConstant>(S->operands().front())
                           : nullptr;
  if (!Factor || !Factor->getAPInt().isSignedIntN(16))
    return {1, S};
  auto Rest = to_vector(drop_begin(S->operands()));
  return {Factor->getAPInt().getSExtValue(), SE.getMulExpr(Rest)};
}

bool mayAlias(const Access &A, const Access &B, bool ScopesHold,
              BatchAAResults &Aliases) {
  auto Anywhere = [&](const Access &Of) {
    AAMDNodes Tags = Of.Inst->getAAMetadata();
    if (!ScopesHold)
      Tags.Scope = Tags.NoAlias = nullptr;
    const auto *Object = dyn_cast<SCEVUnknown>(Of.Object);
    return MemoryLocation::getBeforeOrAfter(
        Object ? Object->getValue() : getLoadStorePointerOperand(Of.Inst),
        Tags);
  };
  return !Aliases.isNoAlias(Anywhere(A), Anywhere(B));
}

bool scopesHoldIn(const Loop &L) {
  return none_of(L.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, IsaPred<NoAliasScopeDeclInst>);
  });
}

class DependenceFinder {
public:
  DependenceFinder(const Loop &L, const Addresses &Where,
                   const Exemptions &Known, const Analyses &With,
                   Dependences &Found)
      : L(L), Where(Where), Known(Known), Hoisted(Known.Hoisted), With(With),
        SE(With.Evolution), Escapes(With.Dominators, &With.Loops),
        Aliases(With.Aliases, &Escapes), Found(Found) {
    Aliases.enableCrossIterationMode();
  }

  std::optional<Refusal> run();
  bool separate(function_ref<bool(const Access &, const Access &)> Wanted);

private:
  std::optional<Refusal> relateAll();
  void noteConflict(const Access &A, const Access &B);
  /// \p A is \p B, or comes before it. Returns false if nothing can part them.
  bool relate(const Access &A, const Access &B);
  bool isPrivate(const Access &A) const;
  bool isPromised(const Access &A, const Access &B) const;
  bool canTakeTurns(const Access &A) const;
  bool shareInnerLoop(const Access &A, const Access &B) const;
  bool mayBothRun(const Access &A, const Access &B) const;
  bool isBounded(const Access &A) const;
  bool hasFixedReach(const Access &A) const;
  bool sweepTogether(const Access &A, const Access &B) const;
  bool movesAway(const Access &Moving, const Access &Still) const;
  bool solve(const Access &A, const Access &B);
  unsigned groupOf(const Access &A, bool Merge);
  void check(CheckKind Kind, const Access &A, const Access &B);
  void addCheck(OverlapCheck Check);
  SmallVector<unsigned> mergeRowsInto(unsigned Index);
  void mergeRows();

  const Loop &L;
  const Addresses &Where;
  const Exemptions &Known;
  const SmallPtrSetImpl<const Instruction *> &Hoisted;
  const Analyses &With;
  ScalarEvolution &SE;
  /// No pointer leads to a local whose address is first taken after the loop.
  EarliestEscapeAnalysis Escapes;
  BatchAAResults Aliases;
  Dependences &Found;
  SmallVector<bool> GroupMerges;
  SmallDenseSet<std::pair<const SCEV *, const SCEV *>> InConflict;
  /// Whether an access depends on one further down, a few iterations before.
  bool Reorders = false;
};

bool DependenceFinder::isPrivate(const Access &A) const {
  const auto *Object = dyn_cast<SCEVUnknown>(A.Object);
  return Object && Known.Own.holds(Object->getValue());
}

bool DependenceFinder::isPromised(const Access &A, const Access &B) const {
  return all_of(std::array{&A, &B}, [&](const Access *Own) {
    return Known.Promised.covers(*Own->Inst) &&
           (!Own->writes() || isApartInEachLane(*Own)) &&
           !Hoisted.contains(Own->Inst);
  });
}

bool DependenceFinder::canTakeTurns(const Access &A) const {
  return With.Loops.getLoopFor(A.Inst->getParent()) == &L &&
         !Hoisted.contains(A.Inst);
}

bool DependenceFinder::shareInnerLoop(const Access &A, const Access &B) const {
  return any_of(L, [&](const Loop *Inner) {
    return Inner->contains(A.Inst) && Inner->contains(B.Inst);
  });
}

/// Whether one iteration can make \p A and then \p B.
bool DependenceFinder::mayBothRun(const Access &A, const Access &B) const {
  SetVector<const BasicBlock *> Reached;
  Reached.insert(A.Inst->getParent());
  for (unsigned Index = 0; Index < Reached.size(); ++Index)
    for (const BasicBlock *Next : successors(Reached[Index]))
      if (Next != L.getHeader() && L.contains(Next))
        Reached.insert(Next);
  return Reached.contains(B.Inst->getParent());
}

bool DependenceFinder::isBounded(const Access &A) const {
  return A.Is != Access::Kind::Unknown &&
         all_of(A.Form.Terms, [&](const Linear::Term &T) {
           return Where.InnerBounds.contains(T.Inner);
         });
}

/// Whether the inner loops take \p A equally far in each iteration.
bool DependenceFinder::hasFixedReach(const Access &A) const {
  return all_of(A.Form.Terms, [&](const Linear::Term &T) {
    return Where.InnerBounds.at(T.Inner).Stride->isZero();
  });
}

/// Whether two accesses of one stride are all but sure to meet in neighbouring
/// iterations, so that a check would be wasted.
bool DependenceFinder::sweepTogether(const Access &A, const Access &B) const {
  const SCEV *Stride = A.Form.Stride;
  auto IsStride = [&](const SCEV *S) {
    return S == Stride || S == SE.getNegativeSCEV(Stride);
  };
  const SCEV *Gap = SE.getMinusSCEV(B.Form.Base, A.Form.Base);
  if (Stride->isZero())
    return Gap->isZero();
  // The first comes to where the second was an iteration before.
  if (Gap == Stride)
    return true;
  return shareInnerLoop(A, B) &&
         (IsStride(Gap) ||
          (isa<SCEVConstant>(Gap) &&
           any_of(concat<const Linear::Term>(A.Form.Terms, B.Form.Terms),
                  [&](const Linear::Term &T) { return IsStride(T.Stride); })));
}

/// Whether \p Moving starts beside \p Still, which stays put, and goes away.
bool DependenceFinder::movesAway(const Access &Moving,
                                 const Access &Still) const {
  std::optional<APInt> Gap =
      SE.computeConstantDifference(Moving.Form.Base, Still.Form.Base);
  std::optional<int64_t> Stride = constantStride(Moving.Form);
  return Gap && Stride && Still.Form.Stride->isZero() &&
         Moving.Form.Terms.empty() && Still.Form.Terms.empty() &&
         (*Stride > 0 ? Gap->sge(Still.High) : Gap->sle(-Moving.High));
}

/// Finds the distances at which two accesses to one object meet. What inner
/// loops, unknowns and unequal strides add to the gap is a multiple of some
/// period, such as the size of a row, so the rest is solved modulo that.
/// Returns false if that is too coarse to be of use.
bool DependenceFinder::solve(const Access &A, const Access &B) {
  std::optional<int64_t> Stride = constantStride(B.Form);
  const SCEV *Gap = SE.getMinusSCEV(B.Form.Base, A.Form.Base);
  if (!Stride || isa<SCEVCouldNotCompute>(Gap))
    return false;
  int64_t Fixed = constantPart(Gap);
  int64_t Period = knownFactor(
      SE.getMinusSCEV(Gap, SE.getConstant(Gap->getType(), Fixed, true)));
  for (const Linear::Term &T :
       concat<const Linear::Term>(A.Form.Terms, B.Form.Terms))
    Period = std::gcd(Period, knownFactor(T.Stride));

  Period = std::gcd(Period,
                    knownFactor(SE.getMinusSCEV(A.Form.Stride, B.Form.Stride)));

  auto Meet = [&](int64_t Distance) {
    return mayMeet(A.High, B.High, Fixed + (*Stride * Distance), Period);
  };
  auto Nearest = [&](int64_t Sign) {
    unsigned Distance = 1;
    while (Distance < MaxIterations && !Meet(Sign * Distance))
      ++Distance;
    return Distance;
  };
  unsigned Forward = Nearest(1);
  unsigned Backward = Nearest(-1);
  constexpr unsigned UsefulDistance = 16;
  if (Period != 0 && Forward + Backward < UsefulDistance)
    return false;
  Reorders |= Backward < UsefulDistance;
  if (Meet(0) && mayBothRun(A, B))
    Found.Orderings.push_back({.From = A.Inst, .To = B.Inst, .Distance = 0});
  if (Forward < MaxIterations)
    Found.Orderings.push_back(
        {.From = A.Inst, .To = B.Inst, .Distance = Forward});
  if (Backward < MaxIterations)
    Found.Orderings.push_back(
        {.From = B.Inst, .To = A.Inst, .Distance = Backward});
  return true;
}

/// Within one object, neighbours are told apart; between two, they are merged.
unsigned DependenceFinder::groupOf(const Access &A, bool Merge) {
  for (auto [Index, Group] : enumerate(Found.Groups)) {
    std::optional<APInt> Gap =
        SE.computeConstantDifference(A.Form.Base, Group.Form.Base);
    if (GroupMerges[Index] != Merge || Group.Form.Stride != A.Form.Stride ||
        Group.Form.Terms != A.Form.Terms || !Gap || !Gap->isSignedIntN(32) ||
        (!Merge && (!Gap->isZero() || Group.High != A.High)))
      continue;
    Group.Low = std::min(Group.Low, Gap->getSExtValue() + A.Low);
    Group.High = std::max(Group.High, Gap->getSExtValue() + A.High);
    if (!is_contained(Group.Members, &A))
      Group.Members.push_back(&A);
    return Index;
  }
  Found.Groups.push_back(
      {.Form = A.Form, .Low = A.Low, .High = A.High, .Members = {&A}});
  GroupMerges.push_back(Merge);
  return Found.Groups.size() - 1;
}

void DependenceFinder::check(CheckKind Kind, const Access &A, const Access &B) {
  bool Merge = A.Object != B.Object;
  addCheck(
      {.Is = Kind, .First = groupOf(A, Merge), .Second = groupOf(B, Merge)});
}

void DependenceFinder::addCheck(OverlapCheck Check) {
  if (Check.Is != CheckKind::Ahead && Check.First > Check.Second)
    std::swap(Check.First, Check.Second);
  if (!is_contained(Found.Checks, Check))
    Found.Checks.push_back(Check);
}

/// Makes one group of the loads from several rows of an array, as the taps of a
/// filter are. Returns the later groups that are now part of this one.
SmallVector<unsigned> DependenceFinder::mergeRowsInto(unsigned Index) {
  // Work in place on two rows passes only if each has a check of its own.
  constexpr unsigned FewestRows = 3;
  AccessGroup &First = Found.Groups[Index];
  AccessGroup All = First;
  const SCEV *Unit = nullptr;
  int64_t Least = 0;
  int64_t Most = 0;
  SmallVector<unsigned> Taken;
  auto IsRow = [&](unsigned Other) {
    const AccessGroup &Own = Found.Groups[Other];
    return GroupMerges[Other] && Own.Form.Terms.empty() && !Own.Spread &&
           Own.Form.Stride == First.Form.Stride && !Own.Members.empty() &&
           all_of(Own.Members, [&](const Access *A) {
             // The stride of a load that does not run may be poison.
             return !A->writes() && !A->Choice &&
                    With.runsAlways(A->Inst->getParent(), L) &&
                    A->Object == First.Members.front()->Object;
           });
  };
  if (!IsRow(Index))
    return {};
  for (unsigned Other : make_filter_range(
           seq<unsigned>(Index + 1, Found.Groups.size()), IsRow)) {
    const AccessGroup &Own = Found.Groups[Other];
    const SCEV *Gap = SE.getMinusSCEV(Own.Form.Base, First.Form.Base);
    if (isa<SCEVCouldNotCompute>(Gap))
      continue;
    int64_t Fixed = constantPart(Gap);
    auto [Rows, Stride] = asMultiple(
        SE.getMinusSCEV(Gap, SE.getConstant(Gap->getType(), Fixed, true)), SE);
    if ((Unit && Stride != Unit) || !isInt<16>(Fixed))
      continue;
    Unit = Stride;
    Least = std::min(Least, Rows);
    Most = std::max(Most, Rows);
    All.Low = std::min(All.Low, Own.Low + Fixed);
    All.High = std::max(All.High, Own.High + Fixed);
    All.Members.append(Own.Members);
    Taken.push_back(Other);
  }
  if (Taken.size() + 1 < FewestRows)
    return {};
  auto Times = [&](int64_t Rows) {
    return SE.getMulExpr(Unit, SE.getConstant(Unit->getType(), Rows, true));
  };
  All.Form.Base = SE.getAddExpr(All.Form.Base, Times(Least));
  All.Spread = Times(Most - Least);
  First = All;
  return Taken;
}

void DependenceFinder::mergeRows() {
  auto Merged = to_vector(seq<unsigned>(Found.Groups.size()));
  for (unsigned Index : seq<unsigned>(Found.Groups.size()))
    for (unsigned Other : mergeRowsInto(Index)) {
      Merged[Other] = Index;
      Found.Groups[Other].Members.clear();
    }
  for (auto [Is, First, Second] : std::exchange(Found.Checks, {}))
    addCheck({.Is = Is, .First = Merged[First], .Second = Merged[Second]});
}

bool DependenceFinder::relate(const Access &A, const Access &B) {
  bool Exact = A.Is == Access::Kind::Exact && B.Is == Access::Kind::Exact;
  if (Hoisted.contains(A.Inst) || Hoisted.contains(B.Inst)) {
    // The load and the store of one value that is carried in memory.
    if (Exact && Hoisted.contains(A.Inst) && Hoisted.contains(B.Inst) &&
        A.Form == B.Form)
      return true;
    Exact = false;
  }
  // A scatter writes its lanes in order.
  if (&A == &B && !Exact)
    return !shareInnerLoop(A, B) || isPrivate(A) || isPromised(A, B);
  if (!mayAlias(A, B, Known.ScopesHold, Aliases))
    return true;
  auto KeepOrder = [&] {
    Found.Orderings.push_back({.From = A.Inst, .To = B.Inst, .Distance = 0});
    return true;
  };
  if (isPrivate(A) || isPrivate(B))
    return KeepOrder();

  bool SameStride = Exact && A.Form.Stride == B.Form.Stride;
  bool Flat = A.Form.Terms.empty() && B.Form.Terms.empty();
  if (Exact && A.Object == B.Object &&
      (movesAway(A, B) || movesAway(B, A) || solve(A, B)))
    return true;
  if (isPromised(A, B))
    return KeepOrder();
  if (!isBounded(A) || !isBounded(B) ||
      (SameStride && A.Object == B.Object && sweepTogether(A, B)))
    return false;

  if (SameStride && !A.Form.Stride->isZero() &&
      (A.Object == B.Object || (Flat && !shareInnerLoop(A, B) && !Reorders))) {
    KeepOrder();
    check(CheckKind::Ahead, A, B);
    // The options of one instruction run in no fixed order.
    if (shareInnerLoop(A, B) || A.Inst == B.Inst)
      check(CheckKind::Ahead, B, A);
    return true;
  }
  if (A.Object != B.Object ||
      (!Exact && (Hoisted.contains(A.Inst) || Hoisted.contains(B.Inst)))) {
    check(CheckKind::Apart, A, B);
    return true;
  }
  // An access that reaches further in each iteration, as in a triangular solve,
  // reads what the iterations before it wrote.
  if (!Exact || !hasFixedReach(A) || !hasFixedReach(B))
    return false;
  check(CheckKind::ApartInBlock, A, B);
  return true;
}

void DependenceFinder::noteConflict(const Access &A, const Access &B) {
  Found.Conflicts.insert_range(std::array{A.Inst, B.Inst});
  auto [Low, High] = std::minmax(A.Object, B.Object);
  if (!InConflict.insert({Low, High}).second)
    return;
  bool IsSure = A.Object == B.Object && A.Is == Access::Kind::Exact &&
                B.Is == Access::Kind::Exact && A.Form.Stride == B.Form.Stride &&
                sweepTogether(A, B);
  Reason Why = IsSure ? Reason::SameArray : Reason::MayOverlap;
  if (!A.writes() && A.Is != Access::Kind::Exact &&
      getLoadStorePointerOperand(A.Inst) == getLoadStorePointerOperand(B.Inst))
    Why = Reason::RepeatedIndex;
  Found.Obstacles.push_back({.Why = Why, .At = B.Inst, .Other = A.Inst});
}

std::optional<Refusal> DependenceFinder::relateAll() {
  InConflict.clear();
  for (auto [Index, A] : enumerate(Where.Accesses))
    for (const Access &B : drop_begin(Where.Accesses, Index)) {
      if ((A.writes() || B.writes()) && !relate(A, B)) {
        noteConflict(A, B);
        if (!Known.FindsAll && (!canTakeTurns(A) || !canTakeTurns(B)))
          return Found.Obstacles.front();
      }
      if (Found.Checks.size() > MaxChecks) {
        Found.Obstacles.push_back(
            beyond(MaxChecks, Reason::ManyChecks, B.Inst));
        return Found.Obstacles.front();
      }
    }
  mergeRows();
  return std::nullopt;
}

bool DependenceFinder::separate(
    function_ref<bool(const Access &, const Access &)> Wanted) {
  for (auto [Index, A] : enumerate(Where.Accesses))
    for (const Access &B : drop_begin(Where.Accesses, Index + 1)) {
      if (!(A.writes() || B.writes()) || !Wanted(A, B) ||
          !mayAlias(A, B, Known.ScopesHold, Aliases))
        continue;
      if (!isBounded(A) || !isBounded(B) || Found.Checks.size() >= MaxChecks)
        return false;
      check(CheckKind::Apart, A, B);
    }
  return true;
}

std::optional<Refusal> DependenceFinder::run() {
  std::optional<Refusal> Why = relateAll();
  if (Why || !Reorders || !Found.has(CheckKind::Ahead))
    return Why;
  // A check that lets two arrays be one keeps their accesses in order. Now that
  // statements are known to change places, start again without such checks.
  Found = {};
  GroupMerges.clear();
  return relateAll();
}

} // namespace

std::optional<Refusal> findDependences(const Loop &L, const Addresses &Where,
                                       const Exemptions &Known,
                                       const Analyses &With,
                                       Dependences &Found) {
  return DependenceFinder(L, Where, Known, With, Found).run();
}

bool findSeparation(const Loop &L, const Addresses &Where,
                    function_ref<bool(const Access &, const Access &)> Wanted,
                    const Analyses &With, Dependences &Found) {
  SmallPtrSet<const Instruction *, 1> None;
  return DependenceFinder(L, Where,
                          {.Hoisted = None,
                           .ScopesHold = scopesHoldIn(L),
                           .Own = {},
                           .Promised = {}},
                          With, Found)
      .separate(Wanted);
}

bool mayAlias(const Access &A, const Access &B, const Loop &L,
              const Analyses &With) {
  BatchAAResults Aliases(With.Aliases);
  Aliases.enableCrossIterationMode();
  return mayAlias(A, B, scopesHoldIn(L), Aliases);
}

bool isApartInEachLane(const Access &A) {
  if (A.Is == Access::Kind::Exact && A.Form.Stride->isZero())
    return false;
  SmallVector<const Value *, 2> Objects;
  getUnderlyingObjects(getLoadStorePointerOperand(A.Inst), Objects, nullptr,
                       /*MaxLookup=*/0);
  return none_of(Objects, IsaPred<AllocaInst>);
}

} // namespace lanewise
