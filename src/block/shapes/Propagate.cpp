#include "block/shapes/Propagate.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace lanewise::block {

using pssa::Predicate;

void Propagation::raise(const Value *V, const Shape &By) {
  if (Shape Raised = shapeOf(V) | By; Raised != shapeOf(V)) {
    Facts.Lanes.Of[V] = Raised;
    Changed = true;
  }
}

Shape Propagation::shapeOfOperands(const Instruction &I) const {
  Shape Operands;
  for (const Value *Operand : I.operand_values())
    Operands = Operands | shapeOf(Operand);
  return Operands;
}

void Propagation::addCondition(MaskShape &Mask, Value *Condition) {
  Shape Tested = shapeOf(Condition);
  for (unsigned Dim : seq(Tested.rank())) {
    if (Tested[Dim] == 1)
      continue;
    if (Mask.All[Dim] != 1 && Mask.All[Dim] != Tested[Dim])
      Facts.MaskConflicts.emplace_back(Mask.Sources[Dim], Condition);
    if (!Mask.Sources[Dim] || Mask.Written[Dim] == 1)
      Mask.Sources[Dim] = Condition;
  }
  Mask.All = Mask.All | Tested;
  Mask.Written = Mask.Written | writtenShapeOf(Condition);
}

MaskShape Propagation::maskOf(const Predicate *P, MaskCache &Known) {
  if (auto Found = Known.find(P); Found != Known.end())
    return Found->second;
  MaskShape Mask = maskOf(P->parent(), Known);
  if (P->kind() == Predicate::Kind::And)
    addCondition(Mask, P->literal().Condition);
  for (const Predicate *Term : P->terms())
    for (Value *Condition : maskOf(Term, Known).Sources)
      if (Condition)
        addCondition(Mask, Condition);
  Known[P] = Mask;
  return Mask;
}

ArrayRef<Value *> Propagation::decidersOf(const Value *Merge,
                                          ArrayRef<Arm> Arms,
                                          const Predicate *Fork) {
  auto [Entry, IsNew] = Facts.Deciders.try_emplace(Merge);
  if (IsNew) {
    SetVector<Value *> Conditions;
    for (const Arm &A : Arms)
      forEachCondition(A.Gate, Fork, [&](Value *V) { Conditions.insert(V); });
    Entry->second.assign(Conditions.begin(), Conditions.end());
  }
  return Entry->second;
}

void Propagation::visitPhi(pssa::GatedPhi &Phi) {
  SmallVector<Arm, 2> Arms = armsOf(Phi, Body.Predicates);
  if (Arms.empty())
    return;
  DimSet Exempt = 0;
  for (const Arm &A : Arms) {
    raise(Phi.Node, shapeOf(A.Value));
    if (DimSet Dims = exemptDims(A.Value)) {
      Exempt = Dims;
      Facts.Lanes.Preferred[Phi.Node] = A.Value;
    }
  }
  for (const Value *Condition : decidersOf(Phi.Node, Arms, forkOf(Arms)))
    raise(Phi.Node, writtenShapeOf(Condition).without(Exempt));
}

void Propagation::visitLoop(pssa::Loop &Loop, MaskShape Mask) {
  const Predicate *True = Body.Predicates.getTrue();
  forEachCondition(Loop.Continue, True,
                   [&](Value *Condition) { addCondition(Mask, Condition); });
  for (pssa::Mu Carried : Loop.Mus)
    raise(Carried.Node, shapeOf(Carried.initial()) | shapeOf(Carried.next()));
  visitList(Loop.Items, Mask);
  // Lanes that leave at different times take different values with them.
  for (pssa::Output Out : Loop.Outputs) {
    raise(Out.Node, shapeOf(Out.inner()));
    Arm Again{.Value = nullptr, .Gate = Loop.Continue};
    for (const Value *Condition : decidersOf(Out.Node, Again, True))
      raise(Out.Node, shapeOf(Condition));
  }
}

void Propagation::visitList(pssa::ItemList &Items, const MaskShape &Root) {
  MaskCache Known{{Body.Predicates.getTrue(), Root}};
  for (pssa::Item &Next : Items) {
    MaskShape Mask = maskOf(Next.Pred, Known);
    if (auto *Op = dyn_cast<pssa::Operation>(&Next)) {
      if (!Mask.All.isScalar())
        Facts.Masks[Op->Inst] = Mask;
      visitOperation(*Op->Inst, Mask);
    } else if (auto *Phi = dyn_cast<pssa::GatedPhi>(&Next)) {
      visitPhi(*Phi);
    } else {
      visitLoop(cast<pssa::Loop>(Next), Mask);
    }
  }
}

void Propagation::settle() {
  do {
    Changed = false;
    Facts.MaskConflicts.clear();
    visitList(Body.Items, {});
  } while (Changed);
}

} // namespace lanewise::block
