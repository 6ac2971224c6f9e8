#include "target/aarch64/za/MixingChecks.h"

#include "support/Frames.h"
#include "support/Jumps.h"
#include "target/aarch64/za/MixingRoutines.h"
#include "target/aarch64/za/Ownership.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

bool isCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm();
}

void checkIntrinsics(Function &F) {
  using namespace PatternMatch;
  constexpr unsigned AllTiles = 255;
  SmallVector<Instruction *> Clears, Accesses;
  for (BasicBlock &Block : F) {
    // One check serves a run of intrinsics.
    bool Checked = false;
    for (Instruction &I : Block) {
      if (!usesZA(I))
        continue;
      bool IsClear = match(&I, m_Intrinsic<Intrinsic::aarch64_sme_zero>(
                                   m_SpecificInt(AllTiles)));
      bool IsAccess = !IsClear && !isCall(I);
      if (IsClear)
        Clears.push_back(&I);
      else if (IsAccess && !Checked)
        Accesses.push_back(&I);
      Checked = IsAccess;
    }
  }
  for (Instruction *I : Clears)
    Routine::Clear.call(I);
  for (Instruction *I : Accesses)
    Routine::Access.call(I);
}

/// The first instruction that runs only when \p Call has returned.
Instruction *afterReturn(CallBase &Call) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  if (!Invoke)
    return Call.getNextNode();
  SplitCriticalEdge(Invoke, 0);
  return &*Invoke->getNormalDest()->getFirstInsertionPt();
}

bool hasMustTailCall(const Function &F) {
  return any_of(F, [](const BasicBlock &Block) {
    return Block.getTerminatingMustTailCall();
  });
}

/// Whether \p Call may run code that has no checks, or come back from some.
bool mayBeUnchecked(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return true;
  if (Callee->hasAvailableExternallyLinkage())
    return !Callee->hasFnAttribute(Attribute::AlwaysInline);
  return Callee->isDeclaration() || Callee->isWeakForLinker() ||
         Callee->hasFnAttribute(Attribute::Naked) || hasMustTailCall(*Callee);
}

/// Whether such a call may lead to \p F. This must hold of every function with
/// a body that is the callee of one, or it would not answer.
bool isEntrance(const Function &F) {
  if (F.hasAvailableExternallyLinkage())
    return !F.hasFnAttribute(Attribute::AlwaysInline);
  return !F.hasLocalLinkage() || F.hasAddressTaken() || hasMustTailCall(F);
}

/// The sums are not owned during \p Call, unless the callee shares ZA and
/// answers. \p Owned holds whether they are owned in the caller.
void trackCall(CallBase &Call, Value *Owned) {
  bool Shares = usesZA(Call);
  if (!mayBeUnchecked(Call) && (Shares || !mayJump(Call)))
    return;
  if (Shares) {
    // Even a `pure` function answers.
    Call.setMemoryEffects(MemoryEffects::unknown());
    if (Function *Callee = Call.getCalledFunction()) {
      Callee->setMemoryEffects(MemoryEffects::unknown());
      // Without PIC its address would be that of a stub, which it cannot know.
      if (Callee->isDeclaration() && Callee->hasDefaultVisibility())
        Callee->setDSOLocal(false);
    }
    // An ifunc has no one address, and taking it would crash LLD under LTO.
    Value *To = Call.getCalledOperand();
    Routine::HandOver.call(&Call, isa<GlobalIFunc>(To)
                                      ? Constant::getNullValue(To->getType())
                                      : To);
  } else {
    Routine::Suspend.call(&Call);
  }
  bool MayUseZA = Shares && !Call.hasFnAttr("aarch64_preserves_za");
  if (!Call.isMustTailCall())
    (MayUseZA ? Routine::TakeBack : Routine::Restore)
        .call(afterReturn(Call), Owned);
}

/// Has \p F own the sums from \p Start until it is left.
void own(Function &F, Instruction *Start) {
  Value *OnEntry = addLocal(F, Type::getInt1Ty(F.getContext()));
  Routine::Save.call(Start, OnEntry);
  Routine::Own.call(Start);
  for (Instruction *Exit : exposeExits(F))
    Routine::Restore.call(Exit, OnEntry);
}

} // namespace

void checkMixing(Function &F, bool IsOwner, bool UsesLibrary) {
  SmallVector<Instruction *> Events;
  for (Instruction &I : instructions(F))
    if (isCall(I) || isa<LandingPadInst>(I))
      Events.push_back(&I);
  Value *Owned = addLocal(F, Type::getInt1Ty(F.getContext()));
  // What is put at the entry must come ahead of a check of the first call.
  Instruction *Start = SplitBlock(&F.front(), gatherLocals(F))
                           ->getSinglePredecessor()
                           ->getTerminator();
  checkIntrinsics(F);
  for (Instruction *I : Events)
    if (auto *Call = dyn_cast<CallBase>(I))
      trackCall(*Call, Owned);
    else // An exception may come from a tracked call further down.
      Routine::Restore.call(I->getNextNode(), Owned);

  if (IsOwner) {
    own(F, Start);
  } else if (isEntrance(F)) {
    F.setMemoryEffects(MemoryEffects::unknown());
    Routine::Answer.call(Start, &F);
    if (UsesLibrary)
      Routine::RequireOwned.call(Start);
  }
  if (!Owned->use_empty())
    Routine::Save.call(Start, Owned);
}

} // namespace lanewise::aarch64
