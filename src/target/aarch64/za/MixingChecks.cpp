#include "target/aarch64/za/MixingChecks.h"

#include "lower/matrix/Accumulator.h"
#include "support/Jumps.h"
#include "support/Locals.h"
#include "target/aarch64/Lengths.h"
#include "target/aarch64/za/Ownership.h"
#include "target/generic/LengthChecks.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

/// The bits of a thread's state.
enum Fact : uint8_t {
  /// The sums in memory go with the present ZA. They do not within a function
  /// from a file without the header.
  Owned = 1,
  WrittenToMemory = 2,
  WrittenToZA = 4
};

/// Emits code on that state.
class StateBuilder : public IRBuilder<> {
public:
  explicit StateBuilder(Instruction *Before) : IRBuilder(Before) {}

  Module &module() const { return *GetInsertBlock()->getModule(); }

  Value *state() { return CreateLoad(getInt8Ty(), stateAddress()); }
  void setState(Value *To) { CreateStore(To, stateAddress()); }
  void add(Fact New) { setState(CreateOr(state(), New)); }
  Value *holds(Fact Wanted) {
    return CreateIsNotNull(CreateAnd(state(), Wanted));
  }
  Value *without(Value *State, Fact Gone) {
    return CreateAnd(State, static_cast<uint8_t>(~Gone));
  }

  /// The address of a pointer to the function that is being called.
  Value *handedTo() {
    return lower::threadLocal(*this, module(), "__ripple_accumulator_handed_to",
                              getPtrTy(), Align(8));
  }

  /// Goes on in a new block, which runs if \p Condition holds.
  void enterIf(Value *Condition) {
    SetInsertPoint(SplitBlockAndInsertIfThen(Condition, GetInsertPoint(),
                                             /*Unreachable=*/false));
  }

  void requireLongVectorsIf(Value *Condition) {
    Instruction *After = &*GetInsertPoint();
    enterIf(Condition);
    generic::insertCheck(checkOf({.Bits = FewestBitsForZA, .OrMore = true},
                                 /*Streaming=*/true, module()),
                         GetInsertPoint());
    SetInsertPoint(After);
  }

private:
  Value *stateAddress() {
    return lower::threadLocal(*this, module(), "__ripple_accumulator_state",
                              getInt8Ty(), Align(1));
  }
};

void checkDirectAccess(Instruction *Before) {
  StateBuilder B(Before);
  B.enterIf(B.holds(Owned));
  B.requireLongVectorsIf(B.holds(WrittenToMemory));
  B.add(WrittenToZA);
}

/// `svzero_za` clears the sums wherever they are.
void clearBoth(Instruction *Before) {
  StateBuilder B(Before);
  B.enterIf(B.holds(Owned));
  lower::StoredAccumulator::clear(
      B, lower::StoredAccumulator::address(B, B.module()));
  B.setState(B.getInt8(Owned));
}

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
  for_each(Clears, clearBoth);
  for_each(Accesses, checkDirectAccess);
}

/// The first instruction that runs only when \p Call has returned.
Instruction *afterReturn(CallBase &Call) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  if (!Invoke)
    return Call.getNextNode();
  SplitCriticalEdge(Invoke, 0);
  return &*Invoke->getNormalDest()->getFirstInsertionPt();
}

bool mayLeaveFile(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return !Callee || Callee->isDeclaration() || Callee->isWeakForLinker();
}

/// The sums are not owned during \p Call, unless its callee takes them up.
void suspendOwnership(CallBase &Call) {
  StateBuilder B(&Call);
  Value *Kept = B.state();
  if (usesZA(Call))
    B.CreateStore(B.CreateSelect(B.holds(Owned), Call.getCalledOperand(),
                                 ConstantPointerNull::get(B.getPtrTy())),
                  B.handedTo());
  B.setState(B.without(Kept, Owned));
  if (Call.isMustTailCall())
    return;

  B.SetInsertPoint(afterReturn(Call));
  if (usesZA(Call))
    B.enterIf(B.CreateNot(B.holds(Owned)));
  B.setState(Kept);
  if (usesZA(Call) && !Call.hasFnAttr("aarch64_preserves_za"))
    checkDirectAccess(&*B.GetInsertPoint());
}

void takeUpOwnership(Function &F, Instruction *Before) {
  StateBuilder B(Before);
  B.enterIf(B.CreateICmpEQ(B.CreateLoad(B.getPtrTy(), B.handedTo()), &F));
  B.CreateStore(ConstantPointerNull::get(B.getPtrTy()), B.handedTo());
  B.add(Owned);
}

} // namespace

void checkStoredAccess(Instruction &Before, SumsAccess Access) {
  StateBuilder B(&Before);
  switch (Access) {
  case SumsAccess::Clear:
    // ZA keeps what it held, so no intrinsic may follow.
    B.setState(B.CreateOr(B.without(B.state(), WrittenToZA), WrittenToMemory));
    return;
  case SumsAccess::Add:
    return B.add(WrittenToMemory);
  case SumsAccess::Read:
    return B.requireLongVectorsIf(B.holds(WrittenToZA));
  }
}

void checkMixing(Function &F, bool IsOwner, bool UsesLibrary) {
  SmallVector<CallBase *> Calls;
  SetVector<BasicBlock *> Pads;
  for (Instruction &I : instructions(F)) {
    if (isCall(I) && (usesZA(I) ? mayLeaveFile(cast<CallBase>(I)) : mayJump(I)))
      Calls.push_back(cast<CallBase>(&I));
    if (auto *Invoke = dyn_cast<InvokeInst>(&I))
      Pads.insert(Invoke->getUnwindDest());
  }
  checkIntrinsics(F);
  for (CallBase *Call : Calls)
    suspendOwnership(*Call);

  Instruction *Start = &*gatherLocals(F);
  bool IsEntrance = !IsOwner && (!F.hasLocalLinkage() || F.hasAddressTaken());
  // A C `inline` function may have no address.
  if (IsEntrance && !F.hasAvailableExternallyLinkage())
    takeUpOwnership(F, Start);
  StateBuilder B(Start);
  if (IsEntrance && UsesLibrary)
    B.requireLongVectorsIf(B.CreateNot(B.holds(Owned)));
  Value *OnEntry = B.state();
  Value *OwnedHere = IsOwner ? B.getInt8(Owned) : B.CreateAnd(OnEntry, Owned);
  if (IsOwner)
    B.setState(OwnedHere);

  for (BasicBlock *Pad : Pads) {
    B.SetInsertPoint(Pad->getFirstInsertionPt());
    B.setState(B.CreateOr(B.without(B.state(), Owned), OwnedHere));
  }
  if (IsOwner)
    for (EscapeEnumerator Ways(F); IRBuilder<> *AtExit = Ways.Next();)
      StateBuilder(&*AtExit->GetInsertPoint()).setState(OnEntry);
}

} // namespace lanewise::aarch64
