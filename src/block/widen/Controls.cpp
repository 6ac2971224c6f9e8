#include "block/widen/Controls.h"

#include "analysis/Profile.h"
#include "block/shapes/Arms.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::block {

using pssa::Predicate;

Controls::Controls(Builder &B, ValueTable &Values, const Mask &Root,
                   IdleBranches Skipped)
    : B(B), Values(Values), Skipped(std::move(Skipped)) {
  const Predicate *True = B.body().Predicates.getTrue();
  Known[True] = {.Guard = True, .Active = keep(Root)};
}

const Mask *Controls::keep(Mask Active) {
  return &Masks.emplace_back(std::move(Active));
}

Control Controls::of(const Predicate *P) {
  if (auto Found = Known.find(P); Found != Known.end())
    return Found->second;
  Control Result{};
  if (const Predicate *Plainer = Equals.lookup(P))
    Result = of(Plainer);
  else
    Result = P->kind() == Predicate::Kind::And ? ofAnd(P) : ofOr(P);
  // A count of lanes is mostly that of a last block, which is never empty.
  if (Skipped.contains(P) && Result.Active != of(P->parent()).Active &&
      !Result.Active->isCount())
    Result = {.Guard = whereAny(Result, Skipped.at(P)),
              .Active = keep(Result.Active->nonEmpty())};
  Known[P] = Result;
  return Result;
}

Control Controls::flattened(const Predicate *P) {
  const Predicate *True = B.body().Predicates.getTrue();
  auto Scope = B.under(True);
  return {.Guard = True,
          .Active = keep(of(True).Active->where(B, truth(P, True)))};
}

Control Controls::ofAnd(const Predicate *P) {
  auto [Guard, Active] = of(P->parent());
  auto Scope = B.under(Guard);
  pssa::Literal Test = P->literal();
  const Widened &Condition = Values[Test.Condition];
  const std::optional<Prefix> &First =
      Test.Negated ? Condition.AllButFirst : Condition.First;
  if (First && Test.Cases.empty())
    return {.Guard = Guard, .Active = keep(Active->where(B, *First))};
  if (!Condition.Value.isScalar())
    return {.Guard = Guard, .Active = keep(Active->where(B, test(Test)))};

  Test.Condition = Condition.Value.scalar();
  if (!Active->isNonEmpty()) {
    // With no lane active the scalar may be poison. Either way will do then,
    // provided that both arms of the branch see the same one.
    Value *&Steady = Frozen[{P->parent(), Test.Condition}];
    if (!Steady)
      Steady = B.CreateFreeze(Test.Condition);
    Test.Condition = Steady;
  }
  return {.Guard = B.body().Predicates.getAnd(Guard, Test), .Active = Active};
}

Control Controls::ofOr(const Predicate *P) {
  auto [Guard, Active] = of(P->parent());
  if (all_of(P->terms(),
             [&](const Predicate *Term) { return of(Term).Active == Active; }))
    return {
        .Guard = B.body().Predicates.getOr(map_to_vector(
            P->terms(), [&](const Predicate *Term) { return of(Term).Guard; })),
        .Active = Active};

  auto Scope = B.under(Guard);
  const Predicate *Rest = complementOf(P, B.body().Predicates);
  if (Rest && of(Rest).Guard != Guard && isPlain(Rest, P->parent()))
    return {.Guard = Guard, .Active = without(*Active, of(Rest))};
  return {.Guard = Guard,
          .Active = keep(Active->where(B, truth(P, P->parent())))};
}

/// \p Active less the lanes that are \p Leaving, as by a `break`. All the work
/// is under their guard, which mostly fails.
const Mask *Controls::without(const Mask &Active, Control Leaving) {
  const Predicate *Guard = B.predicate();
  Shape Whole = Leaving.Active->shape() | Active.shape();
  Block Before = B.broadcast(Active.toBlock(B), Whole);
  Value *AnyBefore = Active.isNonEmpty() ? B.getTrue() : Active.any(B);
  Block After;
  Value *AnyAfter = nullptr;
  {
    auto Scope = B.under(Leaving.Guard);
    After = B.binary(Instruction::Xor, Before, Leaving.Active->toBlock(B));
    AnyAfter = Mask().where(B, After).any(B);
  }
  const Mask *Result =
      keep(Mask().where(B, merge(Leaving.Guard, After, Before)));
  AnyActive[{Guard, Result}] =
      merge(Leaving.Guard, AnyAfter, AnyBefore).scalar();
  return Result;
}

const Predicate *Controls::whereAny(Control Of, std::optional<double> Chance) {
  auto Scope = B.under(Of.Guard);
  auto [Entry, IsNew] = AnyActive.try_emplace({Of.Guard, Of.Active});
  if (IsNew)
    Entry->second = Of.Active->any(B);
  return B.where(Entry->second, /*Negated=*/false,
                 Chance ? weightsFor(B.getContext(), *Chance) : nullptr);
}

Block Controls::test(const pssa::Literal &Test) {
  if (Test.Cases.empty() && !Test.Negated)
    return Values[Test.Condition].Value;
  return B.map(
      Values[Test.Condition].Value, B.getInt1Ty(), [&](ArrayRef<Value *> In) {
        Value *Holds = Test.Cases.empty() ? In[0] : nullptr;
        for (ConstantInt *Case : Test.Cases) {
          Value *Equal = B.CreateICmpEQ(
              In[0], ConstantInt::get(In[0]->getType(), Case->getValue()));
          Holds = Holds ? B.CreateOr(Holds, Equal) : Equal;
        }
        return Test.Negated ? B.CreateNot(Holds) : Holds;
      });
}

Block Controls::truth(const Predicate *P, const Predicate *Base) {
  if (P == Base || P->isTrue())
    return B.getTrue();
  if (auto Found = Truths.find({P, Base}); Found != Truths.end())
    return Found->second;

  auto Scope = B.under(of(Base).Guard);
  Block Result = B.getFalse();
  if (P->kind() == Predicate::Kind::And) {
    Result = truth(P->parent(), Base);
    Result = B.logicalAnd(Result, test(P->literal()));
  }
  SmallVector<const Predicate *> Terms(P->terms());
  sort(Terms, [](const Predicate *X, const Predicate *Y) {
    return std::pair(X->depth(), X->id()) < std::pair(Y->depth(), Y->id());
  });
  for (auto [Index, Term] : enumerate(Terms))
    Result = B.logicalOr(
        Result, truthAfter(Term, ArrayRef(Terms).take_front(Index), Base));
  Truths[{P, Base}] = Result;
  return Result;
}

/// The truth of \p P in the lanes where none of \p Failed holds. So in `a ||
/// b`, the second term need not ask for `!a`.
Block Controls::truthAfter(const Predicate *P,
                           ArrayRef<const Predicate *> Failed,
                           const Predicate *Base) {
  auto IsSettled = [&](const Predicate *Own) {
    const pssa::Literal &Test = Own->literal();
    return Test.Cases.empty() && any_of(Failed, [&](const Predicate *Other) {
             return Other->kind() == Predicate::Kind::And &&
                    Other->parent() == Own->parent() &&
                    Other->literal().Condition == Test.Condition &&
                    Other->literal().Cases.empty() &&
                    Other->literal().Negated != Test.Negated;
           });
  };
  auto Goes = [&](const Predicate *Own) {
    return Own != Base && Own->kind() == Predicate::Kind::And;
  };
  const Predicate *Settled = P;
  while (Goes(Settled) && !IsSettled(Settled))
    Settled = Settled->parent();
  if (!Goes(Settled))
    return truth(P, Base);
  Block Before = truthAfter(P->parent(), Failed, Base);
  return P == Settled ? Before : B.logicalAnd(Before, test(P->literal()));
}

bool Controls::isPlain(const Predicate *P, const Predicate *Base) {
  return failuresOf(of(P).Guard, of(Base).Guard, B.body().Predicates)
      .has_value();
}

Block Controls::merge(const Predicate *Guard, const Block &Then,
                      const Block &Else) {
  SmallVector<const Predicate *> Gates =
      failuresOf(Guard, B.predicate(), B.body().Predicates).value();
  if (Gates.empty())
    return Then;
  Gates.push_back(Guard);
  return B.map({Then, Else}, Then.Element, [&](ArrayRef<Value *> In) {
    SmallVector<Value *> Incoming(Gates.size(), In[1]);
    Incoming.back() = In[0];
    return B.createGatedPhi(Gates, Incoming);
  });
}

} // namespace lanewise::block
