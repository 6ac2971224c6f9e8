/// \file
/// Uniquing and simplification of predicates.

#include "pssa/Predicate.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <map>

using namespace llvm;

namespace lanewise::pssa {

void Predicate::Profile(FoldingSetNodeID &ID) const {
  ID.AddPointer(parent());
  ID.AddPointer(Test.Condition);
  ID.AddBoolean(Test.Negated);
  ID.AddPointer(Test.Cases.empty() ? nullptr : Test.Origin);
  for (const ConstantInt *Case : Test.Cases)
    ID.AddPointer(Case);
  for (const Predicate *Term : Terms)
    ID.AddPointer(Term);
}

const Predicate *PredicatePool::intern(Predicate Wanted) {
  FoldingSetNodeID ID;
  Wanted.Profile(ID);
  void *Position = nullptr;
  if (const Predicate *Known = Uniqued.FindNodeOrInsertPos(ID, Position))
    return Known;

  auto *New = new (Arena) Predicate(Wanted);
  New->Id = Uniqued.size() + 1;
  New->Terms = Wanted.Terms.copy(Arena);
  New->Test.Cases = Wanted.Test.Cases.copy(Arena);
  Uniqued.InsertNode(New, Position);
  if (const Literal &Test = New->Test; !Test.Cases.empty() && !Test.Negated)
    CaseTests[{New->parent(), Test.Condition, Test.Origin}].push_back(New);
  return New;
}

/// The order in which a literal keeps its cases.
static bool comesBefore(const ConstantInt *A, const ConstantInt *B) {
  return A->getValue().slt(B->getValue());
}

const Predicate *PredicatePool::getAnd(const Predicate *Parent, Literal Test) {
  SmallVector<ConstantInt *> Cases(Test.Cases);
  sort(Cases, comesBefore);
  Cases.erase(llvm::unique(Cases), Cases.end());

  Predicate Wanted;
  Wanted.TheKind = Predicate::Kind::And;
  Wanted.Test = Test;
  Wanted.Test.Cases = Cases;
  Wanted.attachTo(Parent);
  return intern(Wanted);
}

/// Whether one of \p Tests, distinct tests of one value, always succeeds.
static bool coverAllOutcomes(ArrayRef<const Predicate *> Tests) {
  SmallPtrSet<const ConstantInt *, 8> Matched;
  unsigned BooleanTests = 0;
  for (const Predicate *P : Tests) {
    BooleanTests += P->literal().Cases.empty();
    if (!P->literal().Negated)
      Matched.insert_range(P->literal().Cases);
  }
  return BooleanTests == 2 || any_of(Tests, [&](const Predicate *P) {
           const Literal &Test = P->literal();
           return Test.Negated && !Test.Cases.empty() &&
                  all_of(Test.Cases, [&](const ConstantInt *Case) {
                    return Matched.contains(Case);
                  });
         });
}

/// Replaces terms that cover their parent by the parent. Goes from the deepest
/// up, since that parent may help to cover its own.
static SmallVector<const Predicate *>
mergeOutcomes(ArrayRef<const Predicate *> Terms) {
  std::map<unsigned, SmallSetVector<const Predicate *, 4>, std::greater<>>
      ByDepth;
  for (const Predicate *Term : Terms)
    if (!Term->isFalse())
      ByDepth[Term->depth()].insert(Term);

  SmallVector<const Predicate *> Merged;
  for (const auto &[Depth, Level] : ByDepth) {
    SmallMapVector<std::pair<const Predicate *, Value *>,
                   SmallVector<const Predicate *, 2>, 4>
        Siblings;
    for (const Predicate *Term : Level)
      Siblings[{Term->parent(), Term->literal().Condition}].push_back(Term);
    for (const auto &[Key, Tests] : Siblings) {
      if (Key.second && coverAllOutcomes(Tests))
        ByDepth[Depth - 1].insert(Key.first);
      else
        Merged.append(Tests);
    }
  }
  return Merged;
}

const Predicate *PredicatePool::getOr(ArrayRef<const Predicate *> Terms) {
  if (Terms.size() == 1)
    return Terms.front();

  SmallVector<const Predicate *> Merged = mergeOutcomes(Terms);
  const Predicate *Common = Merged.empty() ? getTrue() : Merged.front();
  for (const Predicate *Term : Merged)
    Common = commonAncestor(Common, Term);
  if (is_contained(Merged, Common))
    return Common;
  sort(Merged,
       [](const Predicate *A, const Predicate *B) { return A->Id < B->Id; });

  Predicate Wanted;
  Wanted.TheKind = Predicate::Kind::Or;
  Wanted.Terms = Merged;
  Wanted.attachTo(Common);
  return intern(Wanted);
}

SmallVector<const Predicate *, 2>
PredicatePool::getOutcomes(const Predicate *P) {
  const Literal &Test = P->literal();
  auto GetOutcome = [&](bool Negated, ArrayRef<ConstantInt *> Cases) {
    Literal Other = Test;
    Other.Negated = Negated;
    Other.Cases = Cases;
    return getAnd(P->parent(), Other);
  };
  if (Test.Cases.empty())
    return {GetOutcome(false, {}), GetOutcome(true, {})};

  // A sibling fits if it overlaps neither P nor a sibling taken before it.
  SmallPtrSet<ConstantInt *, 8> Own(from_range, Test.Cases);
  SetVector<ConstantInt *> Taken;
  SmallVector<const Predicate *, 2> Outcomes;
  for (const Predicate *Sibling :
       CaseTests.lookup({P->parent(), Test.Condition, Test.Origin})) {
    auto Fits = [&](ConstantInt *Case) {
      return Own.contains(Case) == Test.Negated && !Taken.contains(Case);
    };
    if (Sibling == P || all_of(Sibling->literal().Cases, Fits)) {
      Outcomes.push_back(Sibling);
      Taken.insert_range(Sibling->literal().Cases);
    }
  }

  size_t Claimed = Taken.size();
  Taken.insert_range(Test.Cases);
  if (Taken.size() != Claimed)
    Outcomes.push_back(
        GetOutcome(false, Taken.getArrayRef().drop_front(Claimed)));
  Outcomes.push_back(GetOutcome(true, Taken.getArrayRef()));
  return Outcomes;
}

static bool areExclusive(const Literal &A, const Literal &B) {
  if (A.Condition != B.Condition || A.Cases.empty() != B.Cases.empty())
    return false;
  if (A.Cases.empty())
    return A.Negated != B.Negated;
  if (A.Negated)
    return !B.Negated && areExclusive(B, A);
  return all_of(A.Cases, [&](const ConstantInt *Case) {
    return binary_search(B.Cases, Case, comesBefore) == B.Negated;
  });
}

/// Looks at the point where the chains of parents of \p A and \p B part.
static bool areExclusive(const Predicate *A, const Predicate *B,
                         unsigned &Budget) {
  if (A->isFalse() || B->isFalse())
    return true;
  const Predicate *Common = commonAncestor(A, B);
  if (Common == A || Common == B || Budget == 0)
    return false;
  --Budget;

  auto IsBelow = [&](const Predicate &P) {
    return P.depth() > Common->depth();
  };
  const Predicate *ForkA = A->climbWhile(IsBelow);
  const Predicate *ForkB = B->climbWhile(IsBelow);
  auto TermsExclude = [&](const Predicate *Or, const Predicate *Other) {
    return all_of(Or->terms(), [&](const Predicate *Term) {
      return areExclusive(Term, Other, Budget);
    });
  };
  // The later `or` may be made of the earlier, but not the other way round.
  bool IsOrA = ForkA->kind() == Predicate::Kind::Or;
  bool IsOrB = ForkB->kind() == Predicate::Kind::Or;
  if (IsOrA && (!IsOrB || ForkA->id() > ForkB->id()))
    return TermsExclude(ForkA, B);
  if (IsOrB)
    return TermsExclude(ForkB, A);
  return areExclusive(ForkA->literal(), ForkB->literal());
}

bool areExclusive(const Predicate *A, const Predicate *B) {
  unsigned Budget = 64;
  return areExclusive(A, B, Budget);
}

void visitParts(const Predicate *Root, SmallPtrSetImpl<const Predicate *> &Seen,
                function_ref<void(const Predicate *)> Visit) {
  SmallVector<std::pair<const Predicate *, bool>> Stack = {{Root, false}};
  while (!Stack.empty()) {
    auto [P, PartsDone] = Stack.pop_back_val();
    if (PartsDone) {
      Visit(P);
      continue;
    }
    if (!Seen.insert(P).second)
      continue;
    Stack.emplace_back(P, true);
    if (P->kind() == Predicate::Kind::And)
      Stack.emplace_back(P->parent(), false);
    for (const Predicate *Term : reverse(P->terms()))
      Stack.emplace_back(Term, false);
  }
}

} // namespace lanewise::pssa
