#include "lower/matrix/Owners.h"

#include "lower/matrix/Accumulator.h"
#include "support/Callers.h"
#include "support/Frames.h"
#include "support/Jumps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

constexpr Align CopyAlign = Align::Constant<16>();

AllocaInst *addRoomForSums(Function &F) {
  AllocaInst *Room =
      addLocal(F, ArrayType::get(Type::getInt8Ty(F.getContext()),
                                 StoredAccumulator::BytesWithStatus));
  Room->setAlignment(CopyAlign);
  return Room;
}

void makeOwner(Function &F) {
  AllocaInst *Saved = addRoomForSums(F);
  IRBuilder<> B(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
  Module &M = *F.getParent();
  Value *State = StoredAccumulator::address(B, M);
  Value *Owners = StoredAccumulator::owners(B, M);
  Value *Depth = B.CreateLoad(B.getInt32Ty(), Owners);
  B.CreateStore(B.CreateAdd(Depth, B.getInt32(1)), Owners);
  Value *Status =
      B.CreateLoad(B.getInt8Ty(), StoredAccumulator::status(B, State));
  Value *WasInUse = B.CreateIsNotNull(Status);

  // An exception that no handler matches would skip its landing pad.
  for (BasicBlock &Block : F)
    if (LandingPadInst *Pad = Block.getLandingPadInst())
      Pad->setCleanup(true);
  SmallVector<Instruction *> Exits = exposeExits(F);
  auto CopyIfInUse = [&](Instruction *Before, Value *To, Value *From) {
    B.SetInsertPoint(SplitBlockAndInsertIfThen(WasInUse, Before, false));
    B.CreateMemCpy(To, CopyAlign, From, CopyAlign, StoredAccumulator::Bytes);
    B.SetInsertPoint(Before);
  };
  CopyIfInUse(cast<Instruction>(WasInUse)->getNextNode(), Saved, State);
  StoredAccumulator::clear(B, State);
  for (Instruction *Exit : Exits) {
    CopyIfInUse(Exit, State, Saved);
    B.CreateStore(Status, StoredAccumulator::status(B, State));
    B.CreateStore(Depth, Owners);
  }
}

/// The calls within which a jump may both start and land.
SmallVector<CallBase *> callsToGuard(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && !Call->isMustTailCall() &&
                                             !Call->onlyReadsMemory() &&
                                             mayJump(I))
      Calls.push_back(Call);
  return Calls;
}

void guardSums(Function &F, ArrayRef<CallBase *> Calls) {
  if (Calls.empty())
    return;
  IRBuilder<> B(F.getContext());
  AllocaInst *Kept = addRoomForSums(F);
  AllocaInst *Depth = addLocal(F, B.getInt32Ty());
  auto Owners = [&] { return StoredAccumulator::owners(B, *F.getParent()); };
  auto State = [&] { return StoredAccumulator::address(B, *F.getParent()); };
  auto NoteDepth = [&] {
    B.CreateStore(B.CreateLoad(B.getInt32Ty(), Owners()), Depth);
  };
  // A call that has no guard may share a landing pad with one that has.
  B.SetInsertPoint(F.front().getFirstNonPHIOrDbgOrAlloca());
  NoteDepth();

  SetVector<Instruction *> Returns;
  for (CallBase *Call : Calls) {
    B.SetInsertPoint(Call);
    NoteDepth();
    // The optimizer does not see that a `setjmp` may come back to read this.
    B.CreateMemCpy(Kept, CopyAlign, State(), CopyAlign,
                   StoredAccumulator::BytesWithStatus,
                   /*isVolatile=*/F.callsFunctionThatReturnsTwice());
  }
  for (CallBase *Call : Calls)
    if (isa<InvokeInst>(Call))
      for (BasicBlock *Next : successors(Call))
        Returns.insert(&*Next->getFirstInsertionPt());
    else
      Returns.insert(Call->getNextNode());

  for (Instruction *After : Returns) {
    B.SetInsertPoint(After);
    Value *Before = B.CreateLoad(B.getInt32Ty(), Depth);
    Value *Skipped =
        B.CreateICmpNE(B.CreateLoad(B.getInt32Ty(), Owners()), Before);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(Skipped, After, false));
    B.CreateMemCpy(State(), CopyAlign, Kept, CopyAlign,
                   StoredAccumulator::BytesWithStatus);
    B.CreateStore(Before, Owners());
  }
}

} // namespace

SetVector<Function *> functionsWithSums(Module &M,
                                        ArrayRef<Function *> Owners) {
  SetVector<Function *> Found(from_range, Owners);
  for (GlobalVariable &Global : M.globals())
    if (isAccumulator(&Global))
      for (User *U : Global.users())
        if (auto *Address = dyn_cast<Instruction>(U))
          Found.insert(Address->getFunction());
  addCallers(Found, Owners.size());
  return Found;
}

void giveOwnAccumulator(Module &M, ArrayRef<Function *> Owners,
                        function_ref<bool(const Function &)> MayStore) {
  // IR that has been here before has its guards.
  if (!M.getNamedValue(StoredAccumulator::OwnersSymbol))
    for (Function *F : functionsWithSums(M, Owners))
      if (!MayStore || MayStore(*F))
        guardSums(*F, callsToGuard(*F));
  for (Function *F : Owners)
    makeOwner(*F);
}

} // namespace lanewise::lower
