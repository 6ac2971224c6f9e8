#include "target/aarch64/za/MixingChecks.h"

#include "lower/matrix/Accumulator.h"
#include "support/Jumps.h"
#include "support/Locals.h"
#include "target/aarch64/Lengths.h"
#include "target/aarch64/za/Ownership.h"
#include "target/generic/LengthChecks.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

using lower::StoredAccumulator;

/// Bits of the sums' status.
enum Written : uint8_t { ToMemory = 2, ToZA = 4 };

/// Emits code on what the thread knows of its sums.
class CheckBuilder : public IRBuilder<> {
public:
  explicit CheckBuilder(Instruction *Before) : IRBuilder(Before) {}

  Value *sums() { return StoredAccumulator::address(*this, module()); }
  Value *has(Written Wanted) {
    return CreateIsNotNull(CreateAnd(status(), Wanted));
  }
  void note(Written New) {
    CreateStore(CreateOr(status(), New),
                StoredAccumulator::status(*this, sums()));
  }

  /// Whether the sums go with the present ZA. They do not within a function
  /// from a file without the header.
  Value *isOwned() { return CreateLoad(getInt1Ty(), ownedFlag()); }
  void setOwned(Value *To) { CreateStore(To, ownedFlag()); }

  /// The address of a pointer to the function that is being called.
  Value *handedTo() {
    return lower::threadLocal(*this, module(), "__ripple_accumulator_handed_to",
                              getPtrTy(), Align(8));
  }
  Value *null() { return ConstantPointerNull::get(getPtrTy()); }

  /// Goes on in a new block, which runs if \p Condition holds.
  void enterIf(Value *Condition) {
    SetInsertPoint(SplitBlockAndInsertIfThen(Condition, GetInsertPoint(),
                                             /*Unreachable=*/false));
  }

  void stopIf(Value *Condition) {
    Instruction *After = &*GetInsertPoint();
    enterIf(Condition);
    generic::insertCheck(checkOf({.Bits = FewestBitsForZA, .OrMore = true},
                                 /*Streaming=*/true, module()),
                         GetInsertPoint());
    SetInsertPoint(After);
  }

  /// As for an intrinsic.
  void checkDirectAccess() {
    enterIf(isOwned());
    stopIf(has(ToMemory));
    note(ToZA);
  }

private:
  Module &module() const { return *GetInsertBlock()->getModule(); }
  Value *status() {
    return CreateLoad(getInt8Ty(), StoredAccumulator::status(*this, sums()));
  }
  Value *ownedFlag() {
    return lower::threadLocal(*this, module(),
                              "__ripple_accumulator_matches_za", getInt1Ty(),
                              Align(1));
  }
};

/// Work on that knowledge, which is done in a function of its own. In line, the
/// optimizer would hoist the search for a thread's variables, for which a
/// shared library leaves streaming mode.
struct Routine {
  StringLiteral Name;
  void (*Emit)(CheckBuilder &B, ArrayRef<Value *> Arguments);

  /// Calls it ahead of \p Before, on a machine with fewer than 512 bits.
  void call(Instruction *Before, ArrayRef<Value *> Pointers = {}) const;

private:
  Function *define(Function &Caller, unsigned NumPointers) const;
};

Function *Routine::define(Function &Caller, unsigned NumPointers) const {
  std::string Symbol = ("__lanewise_za_" + Name).str();
  if (Function *Defined = Caller.getParent()->getFunction(Symbol))
    return Defined;
  IRBuilder<> B(Caller.getContext());
  SmallVector<Type *> Parameters(NumPointers, B.getPtrTy());
  Function *F = Function::createWithDefaultAttr(
      FunctionType::get(B.getVoidTy(), Parameters, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, 0, Symbol, Caller.getParent());
  F->addFnAttr("target-features", "+sme");
  F->addFnAttr("aarch64_pstate_sm_compatible");
  F->addFnAttr("aarch64_preserves_za");
  F->addFnAttr(Attribute::NoInline);
  F->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", F));
  CheckBuilder Body(B.CreateRetVoid());
  Emit(Body, to_vector_of<Value *>(make_pointer_range(F->args())));
  return F;
}

void Routine::call(Instruction *Before, ArrayRef<Value *> Pointers) const {
  Function *Callee = define(*Before->getFunction(), Pointers.size());
  IRBuilder<> B(Before);
  Value *Doubles = B.CreateIntrinsic(Intrinsic::aarch64_sme_cntsd, {});
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateICmpULT(Doubles, B.getInt64(FewestBitsForZA / 64)), Before,
      /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  B.CreateCall(Callee, Pointers);
}

/// `svzero_za` clears the sums wherever they are.
constexpr Routine Clear{"clear", [](CheckBuilder &B, ArrayRef<Value *>) {
                          B.enterIf(B.isOwned());
                          StoredAccumulator::clear(B, B.sums());
                        }};

constexpr Routine Access{"access", [](CheckBuilder &B, ArrayRef<Value *>) {
                           B.checkDirectAccess();
                         }};

constexpr Routine RequireOwned{"require_owned",
                               [](CheckBuilder &B, ArrayRef<Value *>) {
                                 B.stopIf(B.CreateNot(B.isOwned()));
                               }};

constexpr Routine Own{
    "own", [](CheckBuilder &B, ArrayRef<Value *>) { B.setOwned(B.getTrue()); }};

constexpr Routine Suspend{"suspend", [](CheckBuilder &B, ArrayRef<Value *>) {
                            B.setOwned(B.getFalse());
                          }};

constexpr Routine Save{"save", [](CheckBuilder &B, ArrayRef<Value *> To) {
                         B.CreateStore(B.isOwned(), To[0]);
                       }};

constexpr Routine Restore{"restore",
                          [](CheckBuilder &B, ArrayRef<Value *> From) {
                            B.setOwned(B.CreateLoad(B.getInt1Ty(), From[0]));
                          }};

constexpr Routine HandOver{
    "hand_over", [](CheckBuilder &B, ArrayRef<Value *> Callee) {
      B.CreateStore(B.CreateSelect(B.isOwned(), Callee[0], B.null()),
                    B.handedTo());
      B.setOwned(B.getFalse());
    }};

constexpr Routine Answer{
    "answer", [](CheckBuilder &B, ArrayRef<Value *> Self) {
      B.enterIf(
          B.CreateICmpEQ(B.CreateLoad(B.getPtrTy(), B.handedTo()), Self[0]));
      B.CreateStore(B.null(), B.handedTo());
      B.setOwned(B.getTrue());
    }};

/// Restores after a handover. A callee that has not answered counts as an
/// intrinsic.
constexpr Routine TakeBack{"take_back",
                           [](CheckBuilder &B, ArrayRef<Value *> From) {
                             B.enterIf(B.CreateNot(B.isOwned()));
                             Restore.Emit(B, From);
                             B.checkDirectAccess();
                           }};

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
    Clear.call(I);
  for (Instruction *I : Accesses)
    Access.call(I);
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

/// Whether such a call may lead to \p F.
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
    HandOver.call(&Call, Call.getCalledOperand());
  } else {
    Suspend.call(&Call);
  }
  bool MayUseZA = Shares && !Call.hasFnAttr("aarch64_preserves_za");
  if (!Call.isMustTailCall())
    (MayUseZA ? TakeBack : Restore).call(afterReturn(Call), Owned);
}

Value *addFlag(Function &F) {
  return IRBuilder<>(&F.front(), gatherLocals(F))
      .CreateAlloca(Type::getInt1Ty(F.getContext()));
}

/// Has \p F own the sums from \p Start until it is left.
void own(Function &F, Instruction *Start) {
  Value *OnEntry = addFlag(F);
  Save.call(Start, OnEntry);
  Own.call(Start);
  SmallVector<Instruction *> Exits;
  for (EscapeEnumerator Ways(F); IRBuilder<> *AtExit = Ways.Next();)
    Exits.push_back(&*AtExit->GetInsertPoint());
  for (Instruction *Exit : Exits)
    Restore.call(Exit, OnEntry);
}

} // namespace

void noteStoredWrite(Instruction &Before) {
  CheckBuilder(&Before).note(ToMemory);
}

void checkStoredRead(Instruction &Before) {
  CheckBuilder B(&Before);
  B.stopIf(B.has(ToZA));
}

void checkMixing(Function &F, bool IsOwner, bool UsesLibrary) {
  SmallVector<Instruction *> Events;
  for (Instruction &I : instructions(F))
    if (isCall(I) || isa<LandingPadInst>(I))
      Events.push_back(&I);
  Value *Owned = addFlag(F);
  // What is put at the entry must come ahead of a check of the first call.
  Instruction *Start = SplitBlock(&F.front(), gatherLocals(F))
                           ->getSinglePredecessor()
                           ->getTerminator();
  checkIntrinsics(F);
  for (Instruction *I : Events)
    if (auto *Call = dyn_cast<CallBase>(I))
      trackCall(*Call, Owned);
    else // An exception may come from a tracked call further down.
      Restore.call(I->getNextNode(), Owned);

  if (IsOwner) {
    own(F, Start);
  } else if (isEntrance(F)) {
    F.setMemoryEffects(MemoryEffects::unknown());
    Answer.call(Start, &F);
    if (UsesLibrary)
      RequireOwned.call(Start);
  }
  if (!Owned->use_empty())
    Save.call(Start, Owned);
}

} // namespace lanewise::aarch64
