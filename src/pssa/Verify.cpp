/// \file
/// Checks the invariants listed in Verify.h, in one walk over the items.

#include "pssa/Verify.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace lanewise::pssa {
namespace {

class Verifier {
public:
  Verifier(const Function &Body, raw_ostream *OS)
      : OS(OS), Region(from_range, Body.Region) {}

  void checkList(const ItemList &Items);
  bool isBroken() const { return Broken; }

private:
  void checkOperation(const Instruction &Inst);
  void checkPhi(const GatedPhi &Phi);
  void checkLoop(const Loop &L);
  void checkPredicate(const Predicate *Root);
  void checkUse(const Value *V, const Value *User);
  void define(const Instruction &Inst);
  bool require(bool Holds, StringRef Message,
               ArrayRef<const Value *> Culprits = {});

  raw_ostream *OS;
  bool Broken = false;
  SmallPtrSet<const BasicBlock *, 8> Region;
  SmallPtrSet<const Value *, 32> Defined;
  /// The values and predicates that the current item may use, and the order in
  /// which they came, so that those of a loop can be withdrawn at its end.
  SmallPtrSet<const Value *, 32> Visible;
  SmallPtrSet<const Predicate *, 32> Checked;
  SmallVector<const Value *> VisibleOrder;
  SmallVector<const Predicate *> CheckedOrder;
};

} // namespace

bool Verifier::require(bool Holds, StringRef Message,
                       ArrayRef<const Value *> Culprits) {
  if (!Holds && OS) {
    *OS << Message << '\n';
    for (const Value *V : Culprits)
      if (V)
        *OS << *V << '\n';
  }
  Broken |= !Holds;
  return Holds;
}

void Verifier::define(const Instruction &Inst) {
  require(Defined.insert(&Inst).second, "instruction is defined twice", &Inst);
  Visible.insert(&Inst);
  VisibleOrder.push_back(&Inst);
}

void Verifier::checkUse(const Value *V, const Value *User) {
  const auto *Inst = dyn_cast<Instruction>(V);
  if (!Inst || Visible.contains(Inst))
    return;
  if (Defined.contains(Inst))
    require(false, "value leaves its loop without an output", {V, User});
  else if (Region.empty() || Region.contains(Inst->getParent()))
    require(false,
            User ? "value is used before it is defined"
                 : "condition is tested before it is defined",
            {V, User});
}

void Verifier::checkPredicate(const Predicate *Root) {
  if (!require(Root, "predicate is missing"))
    return;
  visitParts(Root, Checked, [&](const Predicate *P) {
    CheckedOrder.push_back(P);
    if (P->kind() != Predicate::Kind::And)
      return;
    const Literal &Test = P->literal();
    const Type *Ty = Test.Condition->getType();
    auto HasType = [&](const Value *Case) { return Case->getType() == Ty; };
    checkUse(Test.Condition, nullptr);
    require(Test.Cases.empty() ? Ty->isIntegerTy(1)
                               : all_of(Test.Cases, HasType),
            "condition has the wrong type", Test.Condition);
  });
}

void Verifier::checkOperation(const Instruction &Inst) {
  bool LeavesRegion = isa<BranchInst>(Inst) && Inst.getNumSuccessors() == 1 &&
                      !Region.empty() && !Region.contains(Inst.getSuccessor(0));
  require(LeavesRegion ||
              !isa<PHINode, BranchInst, SwitchInst, IndirectBrInst, CallBrInst>(
                  Inst),
          "operation is a phi or a branch", &Inst);
  for (const Value *Operand : Inst.operand_values())
    checkUse(Operand, &Inst);
  if (const auto *Call = dyn_cast<InvokeInst>(&Inst)) {
    require(Call->getUnwindDest()->hasNPredecessors(1),
            "invoke shares its landing pad", Call);
    require(!Defined.contains(Call->getLandingPadInst()) &&
                !Defined.contains(unwoundFlag(*Call)),
            "invoke comes after its landing pad or flag", Call);
  }
  define(Inst);
}

void Verifier::checkPhi(const GatedPhi &Phi) {
  require(Phi.Gates.size() == Phi.Node->getNumIncomingValues(),
          "phi needs one gate for each value", Phi.Node);
  SmallPtrSet<const Predicate *, 4> Gates;
  for (const Predicate *Gate : Phi.Gates) {
    checkPredicate(Gate);
    require(Gates.insert(Gate).second || !Gate || Gate->isFalse(),
            "gates overlap", Phi.Node);
  }
  for (const Value *V : Phi.Node->incoming_values())
    checkUse(V, Phi.Node);
  define(*Phi.Node);
}

void Verifier::checkLoop(const Loop &L) {
  for (const Mu &M : L.Mus) {
    if (!require(M.Node->getNumIncomingValues() == 2, "mu needs two values",
                 M.Node))
      return;
    checkUse(M.initial(), M.Node);
  }

  size_t OuterValues = VisibleOrder.size();
  size_t OuterPredicates = CheckedOrder.size();
  for (const Mu &M : L.Mus)
    define(*M.Node);
  checkList(L.Items);
  checkPredicate(L.Continue);
  for (const Mu &M : L.Mus)
    checkUse(M.next(), M.Node);
  for (const Output &Out : L.Outputs)
    if (require(Out.Node->getNumIncomingValues() == 1, "output needs one value",
                Out.Node))
      checkUse(Out.inner(), Out.Node);

  while (VisibleOrder.size() > OuterValues)
    Visible.erase(VisibleOrder.pop_back_val());
  while (CheckedOrder.size() > OuterPredicates)
    Checked.erase(CheckedOrder.pop_back_val());
  for (const Output &Out : L.Outputs)
    define(*Out.Node);
}

void Verifier::checkList(const ItemList &Items) {
  for (const Item &I : Items) {
    checkPredicate(I.Pred);
    if (const auto *Op = dyn_cast<Operation>(&I))
      checkOperation(*Op->Inst);
    else if (const auto *Phi = dyn_cast<GatedPhi>(&I))
      checkPhi(*Phi);
    else
      checkLoop(cast<Loop>(I));
  }
}

bool verify(const Function &Body, raw_ostream *OS) {
  Verifier V(Body, OS);
  V.checkList(Body.Items);
  return V.isBroken();
}

void verifyAfter(StringRef Stage, const Function &Body) {
  if (verify(Body, &errs()))
    reportFatalInternalError("broken Predicated SSA in '" +
                             Body.source().getName() + "' after " + Stage);
}

void verifyAfter(StringRef Stage, const llvm::Function &F) {
  if (verifyFunction(F, &errs()))
    reportFatalInternalError("broken LLVM IR in '" + F.getName() + "' after " +
                             Stage);
}

} // namespace lanewise::pssa
