#include "ripple/mistakes/Nesting.h"

#include "ripple/Constructs.h"
#include "ripple/prepare/Origins.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace lanewise::ripple {

using block::DimSet;

Nesting::Nesting(pssa::Function &Body, const Inferred &Facts)
    : Facts(Facts), Layout(Body.source().getDataLayout()),
      True(Body.Predicates.getTrue()) {
  add(Body.Items, nullptr);
}

void Nesting::add(const pssa::ItemList &List, const pssa::Loop *Parent) {
  size_t Around = Open.size();
  for (const pssa::Item &Next : List) {
    Parents[&Next] = Parent;
    if (const auto *Phi = dyn_cast<pssa::GatedPhi>(&Next)) {
      Items[Phi->Node] = Phi;
    } else if (const auto *L = dyn_cast<pssa::Loop>(&Next)) {
      for (pssa::Mu Carried : L->Mus) {
        Items[Carried.Node] = L;
        Mus.insert(Carried.Node);
      }
      for (pssa::Output Out : L->Outputs)
        Items[Out.Node] = L;
      add(L->Items, L);
    } else {
      const Instruction *I = cast<pssa::Operation>(Next).Inst;
      Items[I] = &Next;
      // A path that aborts picks under no condition, and may report any value.
      if (constructOf(I) == Construct::Pick && !isa<Constant>(I->getOperand(1)))
        Picks.push_back(cast<CallInst>(I));
      for (unsigned Index : Open)
        Annotated[Index].Operations.push_back(I);
      if (constructOf(I) != Construct::Iterations || !isMu(I->getOperand(1)) ||
          itemOf(I->getOperand(1)) != Parent || dimsOf(I->getOperand(2)) == 0)
        continue;
      Open.push_back(Annotated.size());
      Annotated.push_back({.Blocks = Parent,
                           .Dims = dimsOf(I->getOperand(2)),
                           .Base = cast<PHINode>(I->getOperand(1)),
                           .Lane = I->getOperand(2),
                           .Trips = I->getOperand(3)});
    }
  }
  Open.truncate(Around);
}

DimSet Nesting::spreadDims(const pssa::Loop *L) const {
  const auto *Found = find_if(
      Annotated, [&](const AnnotatedLoop &Some) { return Some.Blocks == L; });
  return Found == Annotated.end() ? 0 : Found->Dims;
}

const pssa::Loop *Nesting::loopOf(const Value *V) const {
  return isMu(V) ? cast<pssa::Loop>(itemOf(V)) : parentOf(itemOf(V));
}

bool Nesting::isWithin(const pssa::Loop *Inner, const pssa::Loop *Outer) const {
  while (Inner && Inner != Outer)
    Inner = parentOf(Inner);
  return Inner == Outer;
}

SmallVector<const pssa::Predicate *, 2>
Nesting::predicatesOf(const pssa::Item *I, const pssa::Loop *Outer) const {
  SmallVector<const pssa::Predicate *, 2> Found;
  for (; I && I != Outer; I = parentOf(I))
    Found.push_back(I->Pred);
  return Found;
}

SmallVector<const Value *>
Nesting::conditionsOf(const pssa::Item *I, const pssa::Loop *Outer) const {
  SmallVector<const Value *> Found;
  for (const pssa::Predicate *P : predicatesOf(I, Outer))
    block::forEachCondition(P, True, [&](Value *V) { Found.push_back(V); });
  return Found;
}

bool Nesting::comesFrom(const Value *V, DimSet Dims,
                        function_ref<bool(const Value *)> Accepts) const {
  SetVector<const Value *> Inputs;
  Inputs.insert(V);
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    const Value *Next = Inputs[Index];
    if ((dimsOf(Next) & Dims) == 0)
      continue;
    if (Accepts(Next))
      return true;
    if (isMu(Next))
      Inputs.insert(cast<PHINode>(Next)->getIncomingValue(0));
    else if (!isa<LoadInst>(Next))
      Inputs.insert_range(cast<Instruction>(Next)->operand_values());
    Inputs.insert_range(Facts.Deciders.lookup(Next));
  }
  return false;
}

bool Nesting::isIndexedByLane(const Value *Address, DimSet Dims) const {
  return comesFrom(Address, Dims, [](const Value *V) {
    return constructOf(V) == Construct::Id;
  });
}

bool Nesting::isIterationsOwn(const Value *Address, DimSet Dims) const {
  return any_of(originsOf(Address), [&](const Value *Origin) {
    return isa<AllocaInst, CallBase>(Origin) && !constructOf(Origin) &&
           Origin->getType()->isPointerTy() && (dimsOf(Origin) & Dims) != 0;
  });
}

} // namespace lanewise::ripple
