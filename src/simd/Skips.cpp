#include "simd/Skips.h"

#include "simd/Operations.h"
#include "simd/math/Math.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

/// In additions.
constexpr unsigned BranchCost = 16;
constexpr unsigned AccessCost = 4;

unsigned costOf(const pssa::Item &Next, const Shapes &Lanes) {
  if (isa<pssa::Loop>(Next))
    return BranchCost;
  const auto *Op = dyn_cast<pssa::Operation>(&Next);
  if (!Op || all_of(Op->Inst->operand_values(),
                    [&](const Value *In) { return Lanes[In].isScalar(); }))
    return 0;
  const Instruction &I = *Op->Inst;
  if (isSlowArithmetic(I) || runsPerLane(I))
    return BranchCost;
  if (std::optional<unsigned> Cost = vectorMathCost(I))
    return *Cost;
  if (isa<LoadInst, StoreInst>(I))
    return AccessCost;
  // Addresses mostly end up as scalars, and casts as part of their users.
  return isa<GetElementPtrInst, CastInst>(I) ? 0 : 1;
}

} // namespace

PredicateSet costlyPredicates(const pssa::ItemList &Items,
                              const Shapes &Lanes) {
  PredicateSet Costly;
  DenseMap<const pssa::Predicate *, unsigned> Totals;
  for (const pssa::Item &Next : Items) {
    unsigned Cost = costOf(Next, Lanes);
    // The ancestors of a costly predicate are costly already.
    for (const pssa::Predicate *P = Next.Pred;
         Cost != 0 && !P->isTrue() && !Costly.contains(P); P = P->parent())
      if ((Totals[P] += Cost) >= BranchCost)
        Costly.insert(P);
  }
  return Costly;
}

} // namespace lanewise::simd
