#include "pssa/Items.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::pssa {

SmallVector<const Predicate **, 3> predicatesOf(Item &I) {
  SmallVector<const Predicate **, 3> All{&I.Pred};
  if (auto *Phi = dyn_cast<GatedPhi>(&I))
    append_range(All, make_pointer_range(Phi->Gates));
  return All;
}

void UseWalker::walk(const Predicate *Root, Visitor Visit) {
  for (SmallVector<const Predicate *> Pending = {Root}; !Pending.empty();) {
    const Predicate *P = Pending.pop_back_val();
    if ((Skips && Skips(P)) || !Seen.insert(P).second)
      continue;
    if (P->kind() == Predicate::Kind::And) {
      Visit(P->literal().Condition);
      Pending.push_back(P->parent());
    }
    append_range(Pending, P->terms());
  }
}

void UseWalker::walk(const Item &I, Visitor Visit) {
  walk(I.Pred, Visit);
  if (const auto *Op = dyn_cast<Operation>(&I)) {
    for_each(Op->Inst->operand_values(), Visit);
    return;
  }
  if (const auto *Phi = dyn_cast<GatedPhi>(&I)) {
    for_each(Phi->Node->operand_values(), Visit);
    for (const Predicate *Gate : Phi->Gates)
      walk(Gate, Visit);
    return;
  }
  const auto &L = cast<Loop>(I);
  UseWalker Inside;
  for (Mu Carried : L.Mus)
    for_each(Carried.Node->operand_values(), Visit);
  for (const Item &Inner : L.Items)
    Inside.walk(Inner, Visit);
  Inside.walk(L.Continue, Visit);
  for (Output Out : L.Outputs)
    Visit(Out.inner());
}

SmallVector<Instruction *, 2> resultsOf(const Item &I) {
  if (const auto *Op = dyn_cast<Operation>(&I))
    return {Op->Inst};
  if (const auto *Phi = dyn_cast<GatedPhi>(&I))
    return {Phi->Node};
  return map_to_vector<2>(cast<Loop>(I).Outputs,
                          [](Output Out) -> Instruction * { return Out.Node; });
}

const Predicate *Rebaser::rebased(const Predicate *P) {
  if (From->isWithin(P))
    return To;
  if (const Predicate *Found = Known.lookup(P))
    return Found;
  const Predicate *Result =
      P->kind() == Predicate::Kind::And
          ? Pool.getAnd(rebased(P->parent()), P->literal())
          : Pool.getOr(map_to_vector(P->terms(), [&](const Predicate *Term) {
              return rebased(Term);
            }));
  return Known[P] = Result;
}

void Rebaser::rebase(Item &I) {
  for (const Predicate **P : predicatesOf(I))
    *P = rebased(*P);
}

} // namespace lanewise::pssa
