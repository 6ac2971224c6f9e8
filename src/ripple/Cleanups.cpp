#include "ripple/Cleanups.h"

#include "ripple/Constructs.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

constexpr unsigned MaxCleanupBlocks = 64;

/// Whether \p Slot only carries constants to switches.
bool isDestinationSlot(const AllocaInst &Slot) {
  return Slot.getAllocatedType()->isIntegerTy(32) &&
         all_of(Slot.users(), [](const User *U) {
           if (const auto *Store = dyn_cast<StoreInst>(U))
             return isa<ConstantInt>(Store->getValueOperand());
           return isa<LoadInst>(U) && U->hasOneUse() &&
                  isa<SwitchInst>(U->user_back());
         });
}

/// Whether a copy of \p Block leaves SSA form and \p Slot intact.
bool isCopyable(const BasicBlock &Block, const AllocaInst &Slot) {
  return !Block.hasAddressTaken() && none_of(Block, [&](const Instruction &I) {
    return isa<PHINode>(I) || I.isUsedOutsideOfBlock(&Block) ||
           (isa<StoreInst>(I) && getLoadStorePointerOperand(&I) == &Slot);
  });
}

/// The blocks that call something outside every annotated loop. A destructor
/// there may be of an object that the lanes share, and must not run once for
/// each way that they take.
SmallPtrSet<const BasicBlock *, 16> findSharedCalls(const Function &F) {
  SmallPtrSet<const BasicBlock *, 16> Blocks;
  SmallPtrSet<const Value *, 4> OpenLoops;
  for (const BasicBlock &Block : F)
    for (const Instruction &I : Block)
      if (constructOf(&I) == Construct::Loop)
        OpenLoops.insert(I.getOperand(0));
      else if (constructOf(&I) == Construct::LoopStep)
        OpenLoops.erase(I.getOperand(0));
      else if (OpenLoops.empty() && isa<CallBase>(I) && !isa<IntrinsicInst>(I))
        Blocks.insert(&Block);
  return Blocks;
}

/// The switch on \p Slot that ends \p Block, if there is one.
SwitchInst *dispatchOf(BasicBlock &Block, const AllocaInst &Slot) {
  auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator());
  return Switch && getLoadStorePointerOperand(Switch->getCondition()) == &Slot
             ? Switch
             : nullptr;
}

void thread(StoreInst &Choice, const AllocaInst &Slot,
            const SmallPtrSetImpl<const BasicBlock *> &Fixed) {
  BasicBlock *From = Choice.getParent();
  auto *Destination = cast<ConstantInt>(Choice.getValueOperand());
  auto Follow = [&](BasicBlock *Block) {
    if (SwitchInst *Switch = dispatchOf(*Block, Slot))
      return Switch->findCaseValue(Destination)->getCaseSuccessor();
    return Block->getSingleSuccessor();
  };
  if (Choice.getNextNode() != From->getTerminator())
    From = From->splitBasicBlock(Choice.getNextNode())->getSinglePredecessor();

  // The blocks up to the last switch that this choice decides.
  SmallSetVector<BasicBlock *, 8> Path;
  size_t Length = 0;
  for (BasicBlock *Next = From->getSingleSuccessor();
       Next && Path.size() < MaxCleanupBlocks && !Fixed.contains(Next) &&
       isCopyable(*Next, Slot) && Path.insert(Next);
       Next = Follow(Next))
    if (dispatchOf(*Next, Slot))
      Length = Path.size();
  if (Length == 0 || isa<PHINode>(Follow(Path[Length - 1])->front()))
    return;

  for (BasicBlock *Block : Path.getArrayRef().take_front(Length)) {
    ValueToValueMapTy Copies;
    BasicBlock *Copy = CloneBasicBlock(Block, Copies);
    Copy->insertInto(From->getParent(), From->getNextNode());
    remapInstructionsInBlocks(Copy, Copies);
    From->getTerminator()->setSuccessor(0, Copy);
    if (dispatchOf(*Block, Slot)) {
      Copy->getTerminator()->eraseFromParent();
      BranchInst::Create(Follow(Block), Copy);
    }
    From = Copy;
  }
}

} // namespace

void threadCleanups(Function &F) {
  for (Instruction &I : F.getEntryBlock()) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Slot || !isDestinationSlot(*Slot))
      continue;
    auto Fixed = findSharedCalls(F);
    for (User *U : SmallVector<User *>(Slot->users()))
      if (auto *Choice = dyn_cast<StoreInst>(U);
          Choice && !Choice->getParent()->isEntryBlock())
        thread(*Choice, *Slot, Fixed);
  }
}

} // namespace lanewise::ripple
