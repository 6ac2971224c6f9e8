/// \file
/// Summarizes items and compares the summaries.

#include "analysis/Footprint.h"

#include "analysis/Sum.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::pssa {

Footprint::Footprint(const Item &I) {
  if (const auto *Phi = dyn_cast<GatedPhi>(&I))
    Guards = Phi->Gates;
  else
    Guards = {I.Pred};
  PredicateSet Seen;
  addItem(I, Seen);
  Writes = any_of(Accesses, [](const Access &A) { return A.Writes; });
}

void Footprint::addItem(const Item &I, PredicateSet &Seen) {
  addConditions(I.Pred, Seen);
  if (const auto *Op = dyn_cast<Operation>(&I)) {
    addOperation(*Op->Inst);
  } else if (const auto *Phi = dyn_cast<GatedPhi>(&I)) {
    addPhi(*Phi->Node);
    for (const Predicate *Gate : Phi->Gates)
      addConditions(Gate, Seen);
  } else {
    addLoop(cast<Loop>(I), Seen);
  }
}

void Footprint::addConditions(const Predicate *Root, PredicateSet &Seen) {
  visitParts(Root, Seen, [&](const Predicate *P) {
    if (P->kind() == Predicate::Kind::And)
      Conditions.insert(P->literal().Condition);
  });
}

void Footprint::addPhi(const PHINode &Node) {
  Results.insert(&Node);
  Operands.insert_range(Node.operand_values());
}

void Footprint::addLoop(const Loop &L, PredicateSet &Seen) {
  size_t EarlierAccesses = Accesses.size();
  for (const Mu &M : L.Mus)
    addPhi(*M.Node);
  for (const Item &I : L.Items)
    addItem(I, Seen);
  addConditions(L.Continue, Seen);
  for (const Output &Out : L.Outputs)
    addPhi(*Out.Node);

  // Even a loop that must make progress may synchronize or do I/O for ever.
  MayTrap = true;
  MayStop |= !findOptionMDForLoopID(L.Metadata, "llvm.loop.mustprogress") ||
             any_of(drop_begin(Accesses, EarlierAccesses),
                    [](const Access &A) { return A.Writes && !A.Where.Ptr; });
}

static bool isPartOfTailCall(const Instruction &Inst) {
  const Instruction *Call =
      isa<ReturnInst>(Inst) && Inst.getParent() ? Inst.getPrevNode() : &Inst;
  return isa_and_present<CallInst>(Call) &&
         cast<CallInst>(Call)->isMustTailCall();
}

void Footprint::addOperation(const Instruction &Inst) {
  Results.insert(&Inst);
  Operands.insert_range(Inst.operand_values());
  // An invoke sets the values that the items of its pad and its flag fetch.
  if (const auto *Call = dyn_cast<InvokeInst>(&Inst))
    Results.insert({Call->getLandingPadInst(), unwoundFlag(*Call)});
  if (isa<LandingPadInst, FreezeInst>(Inst))
    Operands.insert(&Inst);

  size_t EarlierAccesses = Accesses.size();
  addAccesses(Inst);
  for (Access &New : drop_begin(Accesses, EarlierAccesses))
    New.By = &Inst;
  IsPinned |= isPartOfTailCall(Inst);
  MayStop |=
      Inst.isTerminator() || !isGuaranteedToTransferExecutionToSuccessor(&Inst);
  // For a load, LLVM would consult the blocks.
  MayTrap |= isa<LoadInst>(Inst) ||
             !isSafeToSpeculativelyExecute(&Inst, nullptr, nullptr, nullptr,
                                           nullptr, /*UseVariableInfo=*/true,
                                           /*IgnoreUBImplyingAttrs=*/false);
}

/// Whether \p Inst must keep its place among all memory operations.
static bool isOrdered(const Instruction &Inst) {
  if (const auto *Slot = dyn_cast<AllocaInst>(&Inst))
    return !Slot->getParent() || !Slot->isStaticAlloca();
  const auto *Call = dyn_cast<CallBase>(&Inst);
  return Inst.isVolatile() || Inst.isAtomic() ||
         (Call && (Call->isConvergent() ||
                   (Call->isInlineAsm() && Call->mayHaveSideEffects())));
}

void Footprint::addAccesses(const Instruction &Inst) {
  if (isOrdered(Inst)) {
    Accesses.push_back({MemoryLocation(), true});
  } else if (isa<LoadInst, StoreInst>(Inst)) {
    Accesses.push_back({MemoryLocation::get(&Inst), isa<StoreInst>(Inst)});
  } else if (const auto *Fill = dyn_cast<MemIntrinsic>(&Inst)) {
    Accesses.push_back({MemoryLocation::getForDest(Fill), true});
    if (const auto *Copy = dyn_cast<MemTransferInst>(Fill))
      Accesses.push_back({MemoryLocation::getForSource(Copy), false});
  } else if (isa<LifetimeIntrinsic>(Inst)) {
    Accesses.push_back(
        {MemoryLocation::getBeforeOrAfter(Inst.getOperand(0)), true});
  } else if (Inst.mayReadOrWriteMemory()) {
    Accesses.push_back({MemoryLocation(), Inst.mayWriteToMemory()});
  }
}

static bool areDistinctObjects(const Value *A, const Value *B) {
  auto IsLocalAndArgument = [](const Value *Local, const Value *Other) {
    return isIdentifiedFunctionLocal(Local) && isa<Argument>(Other);
  };
  return A != B && ((isIdentifiedObject(A) && isIdentifiedObject(B)) ||
                    IsLocalAndArgument(A, B) || IsLocalAndArgument(B, A));
}

static bool hasFixedSize(const MemoryLocation &Where) {
  return Where.Size.hasValue() && !Where.Size.isScalable();
}

/// A value that both addresses name is the same in both: whatever varies within
/// a loop is seen from another item only as an output, which is another value.
static bool areDistinctRanges(const MemoryLocation &A, const MemoryLocation &B,
                              const DataLayout &Layout) {
  if (!hasFixedSize(A) || !hasFixedSize(B))
    return false;
  Sum First(const_cast<Value *>(A.Ptr), Layout);
  Sum Second(const_cast<Value *>(B.Ptr), Layout);
  return First.sharesVariables(Second) &&
         Second.Offset - First.Offset >= A.Size.getValue() &&
         First.Offset - Second.Offset >= B.Size.getValue();
}

Dependences::Dependences(const DataLayout &Layout,
                         const TargetLibraryInfo &Library)
    : Layout(Layout), ByType(/*UsingTypeSanitizer=*/false),
      ByMetadata(Library) {
  ByMetadata.addAAResult(ByType);
  ByMetadata.addAAResult(ByScope);
}

bool Dependences::mayOverlap(const MemoryLocation &A, const MemoryLocation &B) {
  if (!A.Ptr || !B.Ptr)
    return true;
  const Value *First = getUnderlyingObject(A.Ptr);
  const Value *Second = getUnderlyingObject(B.Ptr);
  // As in LLVM, type punning in plain sight outweighs the types.
  if (First == Second)
    return !areDistinctRanges(A, B, Layout);
  return !areDistinctObjects(First, Second) && !ByMetadata.isNoAlias(A, B);
}

template <typename Set> static bool intersect(const Set &A, const Set &B) {
  return A.size() > B.size()
             ? intersect(B, A)
             : any_of(A, [&](const Value *V) { return B.contains(V); });
}

Dependence Dependences::between(const Footprint &Earlier,
                                const Footprint &Later) {
  if (intersect(Earlier.Results, Later.Operands))
    return Dependence::Operand;
  if (intersect(Earlier.Results, Later.Conditions))
    return Dependence::Condition;
  if (Earlier.IsPinned || Later.IsPinned)
    return Dependence::Progress;
  if (!Earlier.MayStop && Earlier.Accesses.empty())
    return Dependence::None;

  const Predicate *Runs = Earlier.Guards.front();
  auto IsExcluded = [&](const Predicate *P) { return areExclusive(Runs, P); };
  if (all_of(Later.Guards, IsExcluded))
    return Dependence::None;

  for (const Footprint::Access &A : Earlier.Accesses)
    for (const Footprint::Access &B : Later.Accesses)
      if ((A.Writes || B.Writes) && mayOverlap(A.Where, B.Where))
        return Dependence::Memory;

  // A condition may be poison in just the runs that stop, so testing a new one
  // early is as harmful as a trap.
  auto TestsMore = [&](const Predicate *P) {
    return !Runs->isWithin(P) && !IsExcluded(P);
  };
  if (Earlier.MayStop && (Later.MayStop || Later.Writes || Later.MayTrap ||
                          any_of(Later.Guards, TestsMore)))
    return Dependence::Progress;
  return Later.MayStop && Earlier.Writes ? Dependence::Progress
                                         : Dependence::None;
}

} // namespace lanewise::pssa
