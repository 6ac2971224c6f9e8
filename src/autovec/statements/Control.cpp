/// \file
/// Rerolls control flow: gated phis, loops and predicates.

#include "autovec/statements/Reroller.h"

#include "analysis/Instructions.h"
#include "autovec/LoopID.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::autovec::pack {

using pssa::Predicate;

Arms Reroller::armsOf(Value *V, const Scope &S, unsigned Lane) const {
  if (!V)
    return {};
  const auto *Phi =
      open(V, S, Lane) ? dyn_cast<pssa::GatedPhi>(List.find(V)->Own) : nullptr;
  if (!Phi)
    return {{.Value = V, .Gate = True}};
  Arms All;
  for (auto [Incoming, Gate] : zip(Phi->Node->incoming_values(), Phi->Gates))
    if (S.Parent || !areExclusive(Gate, Statements.Guard))
      All.push_back({.Value = Incoming, .Gate = Gate});
  return All;
}

Value *Reroller::packArms(const PerLane<Arms> &Lanes, Type *Ty, Scope &S) {
  // Like branches made their predicates in like order.
  PerLane<Arms> Sorted = Lanes;
  for (Arms &Own : Sorted)
    sort(Own, [](const block::Arm &A, const block::Arm &B) {
      return A.Gate->id() < B.Gate->id();
    });
  const Arms &Model = *max_element(
      Sorted, [](const Arms &A, const Arms &B) { return A.size() < B.size(); });
  if (Model.empty())
    return Constant::getNullValue(Ty);

  SmallVector<Tuple, 2> Values(Model.size(), Tuple(Lanes.size()));
  SmallVector<Predicates, 2> Gates(Model.size(), Predicates(Lanes.size()));
  for (auto [Lane, Own] : enumerate(Sorted)) {
    for (auto [Index, A] : enumerate(Own)) {
      auto Fit = [&](size_t Slot) {
        return Values[Slot][Lane] ? 0
                                  : 1 + likeness(Model[Slot].Value, A.Value);
      };
      size_t Slot = Index;
      if (Own.size() != Model.size())
        for (size_t Other : seq(Model.size()))
          Slot = Fit(Other) > Fit(Slot) ? Other : Slot;
      Values[Slot][Lane] = A.Value;
      Gates[Slot][Lane] = A.Gate;
    }
  }

  SmallVector<Value *, 2> Incoming;
  for (const Tuple &Arm : Values)
    Incoming.push_back(unify(Arm, S));
  if (all_equal(Incoming))
    return Incoming.front();
  auto &Phi = Body.create<pssa::GatedPhi>(True, createNode(Incoming, Ty));
  for (const Predicates &Gate : Gates)
    Phi.Gates.push_back(unify(Gate, S));
  S.Items->push_back(Phi);
  return Phi.Node;
}

Value *Reroller::packMu(const Tuple &Values, Scope &S) {
  auto Incoming = [&](unsigned Index) {
    return mapLanes(Values, [&](Value *V) {
      return cast<PHINode>(V)->getIncomingValue(Index);
    });
  };
  Value *Initial = unify(Incoming(0), *S.Parent);
  PHINode *Node = createNode({Initial, Initial}, Initial->getType());
  S.Merged->Mus.push_back({Node});
  S.Values.emplace_back(Values, Node);
  Node->setIncomingValue(1, unify(Incoming(1), S));
  return Node;
}

Value *Reroller::packOutput(const PerLane<Instruction *> &Outputs, Scope &S) {
  Scope &Inner =
      mergeLoops(mapLanes(Outputs,
                          [&](Instruction *Out) {
                            return cast<pssa::Loop>(List.find(Out)->Own);
                          }),
                 S);
  Value *Last = unify(operandOf(Outputs, 0), Inner);
  // An output names something that its loop defines.
  Last = add(new BitCastInst(Last, Last->getType()), True, Inner);
  PHINode *Node = createNode(Last, Last->getType());
  Inner.Merged->Outputs.push_back({Node});
  return Node;
}

Scope &Reroller::mergeLoops(const PerLane<pssa::Loop *> &Loops, Scope &S) {
  for (Scope &Known : Scopes)
    if (Known.Parent == &S && covers(Known.Originals, Loops))
      return Known;

  auto &Merged = Body.create<pssa::Loop>(True);
  Merged.Continue = True;
  Scope &Inner = Scopes.emplace_back();
  Inner.Parent = &S;
  Inner.Originals = Loops;
  Inner.Merged = &Merged;
  Inner.Items = &Merged.Items;
  Merged.Pred =
      unify(mapLanes(Loops, [](pssa::Loop *L) { return L->Pred; }), S);
  Merged.Continue =
      unify(mapLanes(Loops, [](pssa::Loop *L) { return L->Continue; }), Inner);
  S.Items->push_back(Merged);
  Merged.Metadata = makeSettledLoopID(Scratch.getContext());
  return Inner;
}

void Reroller::packRoot(const PerLane<pssa::Item *> &Root) {
  if (isa<pssa::Operation>(Root.front())) {
    packStore(
        mapLanes(Root,
                 [](pssa::Item *I) { return cast<pssa::Operation>(I)->Inst; }),
        Scopes.front());
    return;
  }

  auto Loops =
      mapLanes(Root, [](pssa::Item *I) { return cast<pssa::Loop>(I); });
  PerLane<SmallVector<Instruction *, 2>> Stores;
  for (const pssa::Loop *L : Loops) {
    auto &Own = Stores.emplace_back();
    for (const pssa::Item &I : L->Items) {
      if (!pssa::Footprint(I).writes())
        continue;
      const auto *Op = dyn_cast<pssa::Operation>(&I);
      if (!Op || !isLaneAccess(*Op->Inst))
        return refuse({Reason::LoopEffects});
      Own.push_back(Op->Inst);
    }
    if (!equal(Own, Stores.front(), [](Instruction *A, Instruction *B) {
          return getLoadStoreType(A) == getLoadStoreType(B);
        }))
      return refuse({Reason::UnlikeLoops});
  }
  Scope &Inner = mergeLoops(Loops, Scopes.front());
  for (size_t Index : seq(Stores.front().size()))
    packStore(map_to_vector<4>(Stores, [&](auto &Own) { return Own[Index]; }),
              Inner);
}

const Predicate *Reroller::whereRun(const PerLane<Instruction *> &Lanes,
                                    Scope &S) {
  return unify(
      mapLanes(Lanes, [&](Instruction *I) { return List.find(I)->Own->Pred; }),
      S);
}

static bool areAlike(const Predicate *A, const Predicate *B) {
  if (A->kind() != Predicate::Kind::And || B->kind() != Predicate::Kind::And)
    return A->kind() == B->kind();
  return A->literal().Cases == B->literal().Cases;
}

/// Lanes whose predicates differ in form are packed apart, and joined by `or`.
const Predicate *Reroller::unify(Predicates Lanes, Scope &S) {
  if (!S.Parent)
    for (const Predicate *&P : Lanes)
      if (P && Statements.Guard->isWithin(P))
        P = True;
  if (auto Known = S.Predicated.find(Lanes); Known != S.Predicated.end())
    return Known->second;
  if (++Tuples > MaxTuples)
    refuseAsTooLarge();

  SmallVector<const Predicate *, 2> Terms;
  for (Predicates Rest = Lanes; !Failure && any_of(Rest, std::identity());) {
    const Predicate *Model = firstOf(Rest);
    Predicates Alike(Lanes.size());
    for (auto [From, To] : zip(Rest, Alike))
      if (From && areAlike(Model, From))
        std::swap(From, To);
    Terms.push_back(packAlike(Alike, S));
  }
  return S.Predicated[Lanes] = Pool.getOr(Terms);
}

const Predicate *Reroller::packAlike(const Predicates &Lanes, Scope &S) {
  LLVMContext &Context = Scratch.getContext();
  const Predicate *Model = firstOf(Lanes);
  if (Model->isTrue()) {
    Tuple Holds;
    for (auto [P, Original] : zip(Lanes, S.Originals))
      Holds.push_back(S.Parent && !Original
                          ? nullptr
                          : ConstantInt::getBool(Context, P != nullptr));
    Value *Condition = unify(Holds, S);
    return isa<Constant>(Condition) ? True : Pool.getAnd(True, {Condition});
  }

  if (Model->kind() == Predicate::Kind::Or) {
    SmallVector<const Predicate *, 2> Terms;
    for (size_t Index = 0;; ++Index) {
      Predicates Term = mapLanes(Lanes, [&](const Predicate *P) {
        return Index < P->terms().size() ? P->terms()[Index] : nullptr;
      });
      if (none_of(Term, std::identity()))
        return Pool.getOr(Terms);
      Terms.push_back(unify(Term, S));
    }
  }

  const Predicate *Parent =
      unify(mapLanes(Lanes, [](const Predicate *P) { return P->parent(); }), S);
  pssa::Literal Test = Model->literal();
  Test.Origin = nullptr;
  Test.Condition =
      unify(mapLanes(Lanes,
                     [](const Predicate *P) { return P->literal().Condition; }),
            S);
  Tuple Flipped = mapLanes(Lanes, [&](const Predicate *P) -> Value * {
    return ConstantInt::getBool(Context, P->literal().Negated != Test.Negated);
  });
  if (!is_contained(Flipped, ConstantInt::getTrue(Context)))
    return Pool.getAnd(Parent, Test);
  Value *Flips = unify(Flipped, S);
  Test.Negated = false;
  const Predicate *Holds = Pool.getAnd(Parent, Test);
  Test.Negated = true;
  const Predicate *Fails = Pool.getAnd(Parent, Test);
  bool Negated = Model->literal().Negated;
  return Pool.getOr({Pool.getAnd(Holds, {Flips, !Negated}),
                     Pool.getAnd(Fails, {Flips, Negated})});
}

} // namespace lanewise::autovec::pack
