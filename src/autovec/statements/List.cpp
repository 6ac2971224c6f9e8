#include "autovec/statements/List.h"

#include "analysis/Instructions.h"

using namespace llvm;

namespace lanewise::autovec::pack {

using pssa::Predicate;

ListIndex::ListIndex(pssa::Function &Body, pssa::ItemList &List,
                     const pssa::Loop *Owner)
    : Body(Body), List(List), Owner(Owner) {
  for (pssa::Item &I : List) {
    addItem(I, nullptr);
    for (const Predicate **P : predicatesOf(I))
      addPredicate(*P);
    Items.push_back(&I);
  }
  Effects.resize(Items.size());
  pssa::UseWalker Uses;
  for (unsigned Position : reverse(seq<unsigned>(Items.size())))
    Uses.walk(*Items[Position],
              [&](Value *V) { LastUse.try_emplace(V, Position); });
  if (Owner)
    keepForOwner();
}

/// The loop around the list uses values at the end of each iteration.
void ListIndex::keepForOwner() {
  auto Keep = [&](Value *V) { LastUse[V] = Items.size(); };
  for (pssa::Mu Carried : Owner->Mus)
    Keep(Carried.next());
  for (pssa::Output Out : Owner->Outputs)
    Keep(Out.inner());
  pssa::UseWalker().walk(Owner->Continue, [&](Value *Condition) {
    Keep(Condition);
    Tested.insert(Condition);
  });
}

void ListIndex::addItem(pssa::Item &I, pssa::Loop *Scope) {
  auto Add = [&](const Value *V, pssa::Loop *In) {
    Place New{.Own = &I,
              .Scope = In,
              .Position = static_cast<unsigned>(Items.size()),
              .Order = Places.size()};
    Places.try_emplace(V, New);
  };
  if (auto *L = dyn_cast<pssa::Loop>(&I)) {
    for (pssa::Mu Carried : L->Mus)
      Add(Carried.Node, L);
    auto Test = [&](Value *Condition) { Tested.insert(Condition); };
    pssa::UseWalker Conditions;
    Conditions.walk(L->Continue, Test);
    for (pssa::Item &Inner : L->Items) {
      addItem(Inner, L);
      for (const Predicate **P : predicatesOf(Inner))
        Conditions.walk(*P, Test);
    }
  }
  for (const Value *Result : resultsOf(I))
    Add(Result, Scope);
}

void ListIndex::addPredicate(const Predicate *Root) {
  visitParts(Root, Seen, [&](const Predicate *P) {
    unsigned At = 0;
    if (P->kind() == Predicate::Kind::And) {
      const Place *Condition = find(P->literal().Condition);
      Tested.insert(P->literal().Condition);
      At = std::max(readyAt(P->parent()),
                    Condition ? Condition->Position + 1 : 0);
    }
    for (const Predicate *Term : P->terms())
      At = std::max(At, readyAt(Term));
    Ready[P] = At;
  });
}

const Place *ListIndex::find(const Value *V) const {
  auto Found = Places.find(V);
  return Found == Places.end() ? nullptr : &Found->second;
}

const pssa::Footprint &ListIndex::effectsAt(unsigned Position) const {
  std::unique_ptr<pssa::Footprint> &Known = Effects[Position];
  if (Known)
    return *Known;
  // A footprint reads the whole predicate, which may be as long as the list.
  const Predicate *True = Body.Predicates.getTrue();
  const auto *Op = dyn_cast<pssa::Operation>(Items[Position]);
  if (auto *L = dyn_cast<pssa::Loop>(Items[Position])) {
    const Predicate *Guard = std::exchange(L->Pred, True);
    Known = std::make_unique<pssa::Footprint>(*L);
    L->Pred = Guard;
  } else if (Op && !isHint(*Op->Inst)) {
    Known = std::make_unique<pssa::Footprint>(pssa::Operation(True, Op->Inst));
  } else {
    Known = std::make_unique<pssa::Footprint>();
  }
  return *Known;
}

bool ListIndex::isRemovable(unsigned Position) const {
  if (const auto *Op = dyn_cast<pssa::Operation>(Items[Position])) {
    // The flag after a landing pad is part of its invoke.
    const Instruction *I = Op->Inst;
    if (isa<AllocaInst, LandingPadInst>(I) ||
        isa_and_present<LandingPadInst>(I->getPrevNode()))
      return false;
  }
  return !effectsAt(Position).writes() && !effectsAt(Position).mayStop();
}

const Sum &ListIndex::addressOf(const Instruction &Access) const {
  std::unique_ptr<Sum> &Known = Addresses[&Access];
  if (!Known) {
    auto *Pointer = const_cast<Value *>(getLoadStorePointerOperand(&Access));
    const auto *Around = dyn_cast<pssa::Loop>(Items[positionOf(&Access)]);
    Known =
        std::make_unique<Sum>(Around ? unwound(Pointer, *Around, dataLayout())
                                     : Sum(Pointer, dataLayout()));
  }
  return *Known;
}

std::optional<Sum> repeatsOf(const pssa::Loop &L, const DataLayout &DL) {
  for (const Predicate *P = L.Continue; P; P = P->parent()) {
    const pssa::Literal &Test = P->literal();
    auto *Compare = dyn_cast_if_present<ICmpInst>(Test.Condition);
    if (!Compare || !Test.Cases.empty() ||
        !Compare->getOperand(0)->getType()->isIntegerTy(64))
      continue;
    CmpInst::Predicate Goes =
        Test.Negated ? Compare->getInversePredicate() : Compare->getPredicate();
    if (Goes != CmpInst::ICMP_NE && !ICmpInst::isLT(Goes))
      continue;
    // A counter that climbs by one cannot step over its limit.
    Sum Counter = unwound(Compare->getOperand(0), L, DL);
    Sum Repeats = unwound(Compare->getOperand(1), L, DL);
    if (Counter.Step != 1 || Repeats.Step != 0)
      continue;
    Repeats.Offset -= Counter.Offset;
    for (const Sum::Term &T : Counter.Terms)
      Repeats.add(T.Factor, T.Signed, -T.Scale, DL);
    return Repeats;
  }
  return std::nullopt;
}

} // namespace lanewise::autovec::pack
