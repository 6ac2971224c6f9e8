#include "simd/Controls.h"

using namespace llvm;

namespace lanewise::simd {

using pssa::Predicate;

Controls::Controls(Emitter &E, ValueTable &Values, const Mask &Root)
    : E(E), Values(Values) {
  const Predicate *True = E.body().Predicates.getTrue();
  Known[True] = {.Guard = True, .Active = keep(Root)};
}

const Mask *Controls::keep(Mask Active) {
  return &Masks.emplace_back(std::move(Active));
}

Control Controls::of(const Predicate *P) {
  if (auto Found = Known.find(P); Found != Known.end())
    return Found->second;
  Control Result = P->kind() == Predicate::Kind::And ? ofAnd(P) : ofOr(P);
  Known[P] = Result;
  return Result;
}

Control Controls::ofAnd(const Predicate *P) {
  auto [Guard, Active] = of(P->parent());
  auto Scope = E.under(Guard);
  pssa::Literal Test = P->literal();
  const Widened &Condition = Values[Test.Condition];
  if (Condition.First && !Test.Negated && Test.Cases.empty())
    return {.Guard = Guard, .Active = keep(Active->where(E, *Condition.First))};
  if (!Condition.Value.isScalar())
    return {.Guard = Guard, .Active = keep(Active->where(E, test(Test)))};

  Test.Condition = Condition.Value.scalar();
  if (!Active->isNonEmpty()) {
    // With no lane active the scalar may be poison. Either way will do then,
    // provided that both arms of the branch see the same one.
    Value *&Steady = Frozen[{P->parent(), Test.Condition}];
    if (!Steady)
      Steady = E.CreateFreeze(Test.Condition);
    Test.Condition = Steady;
  }
  return {.Guard = E.body().Predicates.getAnd(Guard, Test), .Active = Active};
}

Control Controls::ofOr(const Predicate *P) {
  auto [Guard, Active] = of(P->parent());
  SmallVector<const Predicate *> Guards;
  for (const Predicate *Term : P->terms()) {
    Control Inner = of(Term);
    if (Inner.Active != Active) {
      auto Scope = E.under(Guard);
      return {.Guard = Guard,
              .Active = keep(Active->where(E, truth(P, P->parent())))};
    }
    Guards.push_back(Inner.Guard);
  }
  return {.Guard = E.body().Predicates.getOr(Guards), .Active = Active};
}

const Predicate *Controls::whereAny(const Predicate *P) {
  auto [Guard, Active] = of(P);
  const Predicate *&Result = AnyActive[P];
  if (!Result) {
    auto Scope = E.under(Guard);
    Result = E.where(Active->any(E));
  }
  return Result;
}

Block Controls::test(const pssa::Literal &Test) {
  if (Test.Cases.empty() && !Test.Negated)
    return Values[Test.Condition].Value;
  return E.map(
      Values[Test.Condition].Value, E.getInt1Ty(), [&](ArrayRef<Value *> In) {
        Value *Holds = Test.Cases.empty() ? In[0] : nullptr;
        for (ConstantInt *Case : Test.Cases) {
          Value *Equal = E.CreateICmpEQ(
              In[0], ConstantInt::get(In[0]->getType(), Case->getValue()));
          Holds = Holds ? E.CreateOr(Holds, Equal) : Equal;
        }
        return Test.Negated ? E.CreateNot(Holds) : Holds;
      });
}

Block Controls::truth(const Predicate *P, const Predicate *Base) {
  if (P == Base || P->isTrue())
    return E.getTrue();
  if (auto Found = Truths.find({P, Base}); Found != Truths.end())
    return Found->second;

  auto Scope = E.under(of(Base).Guard);
  Block Result = E.getFalse();
  if (P->kind() == Predicate::Kind::And) {
    Result = truth(P->parent(), Base);
    Result = E.logicalAnd(Result, test(P->literal()));
  }
  for (const Predicate *Term : P->terms())
    Result = E.logicalOr(Result, truth(Term, Base));
  Truths[{P, Base}] = Result;
  return Result;
}

} // namespace lanewise::simd
