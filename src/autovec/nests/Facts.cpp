#include "autovec/nests/Facts.h"

#include "analysis/Instructions.h"
#include "block/ir/Access.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise::autovec {

ArrayRef<Access> LoopFacts::accessesOf(const Instruction &I) const {
  auto IsOwn = [&](const Access &A) { return A.Inst == &I; };
  return ArrayRef(Where.Accesses).drop_until(IsOwn).take_while(IsOwn);
}

bool isComputableAhead(const SCEV *S, const Loop &L,
                       ScalarEvolution &Evolution) {
  // For a polynomial, the expander would add recurrences to an earlier loop,
  // which may have a plan of its own.
  auto IsForeignPolynomial = [&](const SCEV *Part) {
    const auto *Chain = dyn_cast<SCEVAddRecExpr>(Part);
    return Chain && !Chain->isAffine() && !Chain->getLoop()->contains(&L);
  };
  return Evolution.getTypeSizeInBits(S->getType()) <= 64 &&
         SCEVExpander(Evolution, "").isSafeToExpand(S) &&
         Evolution.properlyDominates(S, L.getHeader()) &&
         !SCEVExprContains(S, IsForeignPolynomial);
}

bool LoopFacts::ignores(const Instruction &I) const {
  return isHint(I) || (I.isLifetimeStartOrEnd() && Own.holds(I.getOperand(0)));
}

bool LoopFacts::stallsLoads(const Instruction &Store) const {
  return any_of(Memory.Orderings, [&](const Ordering &O) {
    return O.From == &Store && O.Distance != 0 && isa<LoadInst>(O.To) &&
           !Forwarded.contains(O.To);
  });
}

bool LoopFacts::crossesRows() const {
  bool Crosses = false;
  for (const Access &A : Where.Accesses) {
    if (A.Is != Access::Kind::Exact || A.Form.Terms.empty() ||
        A.Form.Stride->isZero())
      continue;
    if (std::abs(constantStride(A.Form).value_or(INT64_MAX)) <=
        block::MaxFields * A.High)
      return false;
    Crosses = true;
  }
  return Crosses;
}

bool LoopFacts::loadsLastResult(ScalarEvolution &Evolution) const {
  const Loop *Around = L.getParentLoop();
  if (!Around || !L.isInnermost())
    return false;
  auto IsBehind = [&](const Access &A, StoreInst &Store) {
    const auto *Start = dyn_cast_if_present<SCEVAddRecExpr>(A.Form.Base);
    return !A.writes() && A.Is == Access::Kind::Exact && Start &&
           Start->getLoop() == Around && !A.Form.Stride->isZero() &&
           Start->getPostIncExpr(Evolution) ==
               Evolution.getSCEV(Store.getPointerOperand());
  };
  for (BasicBlock *Block : Around->blocks())
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && !L.contains(Block) &&
          any_of(Where.Accesses,
                 [&](const Access &A) { return IsBehind(A, *Store); }))
        return true;
  return false;
}

bool LoopFacts::onlySearches() const {
  return L.isInnermost() && !EarlyExits.empty() && Carried.Carried.empty() &&
         none_of(L.blocks(), [](const BasicBlock *Block) {
           return any_of(*Block, [](const Instruction &I) {
             return I.mayHaveSideEffects() && !isHint(I);
           });
         });
}

} // namespace lanewise::autovec
