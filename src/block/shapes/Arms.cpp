#include "block/shapes/Arms.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::block {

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

/// The parent of \p And, and the opposite test.
static const Predicate *siblingOf(const Predicate *And,
                                  pssa::PredicatePool &Pool) {
  pssa::Literal Test = And->literal();
  Test.Negated = !Test.Negated;
  return Pool.getAnd(And->parent(), Test);
}

std::optional<SmallVector<const Predicate *>>
failuresOf(const Predicate *P, const Predicate *Base,
           pssa::PredicatePool &Pool) {
  SmallVector<const Predicate *> Failures;
  for (; P != Base; P = P->parent()) {
    if (P->kind() != Predicate::Kind::And)
      return std::nullopt;
    Failures.push_back(siblingOf(P, Pool));
  }
  return Failures;
}

const Predicate *complementOf(const Predicate *Or, pssa::PredicatePool &Pool) {
  SmallSetVector<const Predicate *, 8> Parts;
  Parts.insert(Or);
  for (unsigned Next = 0; Next != Parts.size(); ++Next)
    Parts.insert_range(Parts[Next]->terms());
  auto Terms = filter_to_vector(
      Parts, [](const Predicate *Part) { return Part->terms().empty(); });
  const Predicate *Deepest =
      *max_element(Terms, [](const Predicate *A, const Predicate *B) {
        return A->depth() < B->depth();
      });
  if (Deepest->kind() != Predicate::Kind::And)
    return nullptr;
  const Predicate *Rest = siblingOf(Deepest, Pool);
  Terms.push_back(Rest);
  return Pool.getOr(Terms) == Or->parent() && areExclusive(Or, Rest) ? Rest
                                                                     : nullptr;
}

} // namespace lanewise::block
