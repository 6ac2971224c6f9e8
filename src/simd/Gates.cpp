#include "simd/Gates.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace llvm;

namespace lanewise::simd {

using pssa::Predicate;

SmallVector<Arm, 2> armsOf(const pssa::GatedPhi &Phi,
                           pssa::PredicatePool &Pool) {
  SmallMapVector<Value *, SmallVector<const Predicate *, 2>, 2> GatesOf;
  for (auto [Incoming, Gate] : zip(Phi.Node->incoming_values(), Phi.Gates))
    if (!isa<UndefValue>(Incoming))
      GatesOf[Incoming].push_back(Gate);
  SmallVector<Arm, 2> Arms;
  for (auto &[Incoming, Gates] : GatesOf)
    Arms.push_back({.Value = Incoming, .Gate = Pool.getOr(Gates)});
  return Arms;
}

const Predicate *forkOf(ArrayRef<Arm> Arms) {
  const Predicate *Fork = Arms.front().Gate;
  for (const Arm &Other : Arms.drop_front())
    Fork = commonAncestor(Fork, Other.Gate);
  return Fork;
}

void forEachCondition(const Predicate *P, const Predicate *Base,
                      function_ref<void(Value *)> Visit) {
  SmallPtrSet<const Predicate *, 16> Seen{Base};
  SmallVector<const Predicate *> Pending{P};
  while (!Pending.empty()) {
    const Predicate *Next = Pending.pop_back_val();
    if (!Seen.insert(Next).second)
      continue;
    if (Next->kind() == Predicate::Kind::And) {
      Visit(Next->literal().Condition);
      Pending.push_back(Next->parent());
    }
    append_range(Pending, Next->terms());
  }
}

} // namespace lanewise::simd
