#include "ripple/prepare/Cleanups.h"

#include "pssa/Copy.h"
#include "ripple/Constructs.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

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

/// How many annotated loops are around each block.
using LoopDepths = DenseMap<const BasicBlock *, unsigned>;

LoopDepths findLoopDepths(const Function &F) {
  LoopDepths Depths;
  SmallPtrSet<const Value *, 4> Open;
  for (const BasicBlock &Block : F) {
    Depths[&Block] = Open.size();
    for (const Instruction &I : Block)
      if (constructOf(&I) == Construct::Loop)
        Open.insert(I.getOperand(0));
      else if (constructOf(&I) == Construct::LoopStep)
        Open.erase(I.getOperand(0));
  }
  return Depths;
}

/// Whether \p Block calls a destructor that may run only once, since the lanes
/// share its object. In an annotated loop each has its own.
bool destroysShared(const BasicBlock &Block, const LoopDepths &Depths) {
  return Depths.lookup(&Block) == 0 && any_of(Block, [](const Instruction &I) {
           return isa<CallBase>(I) && !isa<IntrinsicInst>(I);
         });
}

/// Whether \p Block frees a variable-length array, for all the lanes at once.
bool freesStack(const BasicBlock &Block) {
  return any_of(Block, [](const Instruction &I) {
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    return Call && Call->getIntrinsicID() == Intrinsic::stackrestore;
  });
}

/// The switch on \p Slot that ends \p Block, if there is one.
SwitchInst *dispatchOf(BasicBlock &Block, const AllocaInst &Slot) {
  auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator());
  return Switch && getLoadStorePointerOperand(Switch->getCondition()) == &Slot
             ? Switch
             : nullptr;
}

void thread(StoreInst &Choice, const AllocaInst &Slot,
            const LoopDepths &Depths) {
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
       Next && Path.size() < MaxCleanupBlocks &&
       !destroysShared(*Next, Depths) && isCopyable(*Next, Slot) &&
       Path.insert(Next);
       Next = Follow(Next))
    if (dispatchOf(*Next, Slot))
      Length = Path.size();
  if (Length == 0)
    return;
  ArrayRef<BasicBlock *> Shared = Path.getArrayRef().take_front(Length);
  BasicBlock *To = Follow(Shared.back());
  // Only the exit from an annotated loop waits for the other lanes to finish.
  if (isa<PHINode>(To->front()) || any_of(Shared, [&](BasicBlock *Block) {
        return freesStack(*Block) && Depths.lookup(To) >= Depths.lookup(Block);
      }))
    return;

  for (BasicBlock *Block : Shared) {
    ValueToValueMapTy Copies;
    BasicBlock *Copy =
        pssa::copyBlocks(Block, *From->getParent(), From->getNextNode(), Copies)
            .front();
    From->getTerminator()->setSuccessor(0, Copy);
    if (dispatchOf(*Block, Slot)) {
      Copy->getTerminator()->eraseFromParent();
      BranchInst::Create(Follow(Block), Copy);
    }
    From = Copy;
  }
}

/// Removes the cases of \p Switch whose ways out have all been threaded. They
/// would look like exits at the end of the scope.
void dropThreadedCases(SwitchInst &Switch, const AllocaInst &Slot) {
  SmallPtrSet<const Value *, 4> Chosen;
  SetVector<BasicBlock *> Before;
  Before.insert(Switch.getParent());
  for (unsigned Index = 0; Index < Before.size(); ++Index) {
    bool Chooses = false;
    for (Instruction &I : *Before[Index])
      if (isa<StoreInst>(I) && getLoadStorePointerOperand(&I) == &Slot) {
        Chosen.insert(I.getOperand(0));
        Chooses = true;
      }
    if (!Chooses)
      Before.insert_range(predecessors(Before[Index]));
  }
  for (auto Case = Switch.case_begin(); Case != Switch.case_end();)
    if (Chosen.contains(Case->getCaseValue()) ||
        isa<PHINode>(Case->getCaseSuccessor()->front()))
      ++Case;
    else
      Case = Switch.removeCase(Case);
}

} // namespace

void threadCleanups(Function &F) {
  for (Instruction &I : F.getEntryBlock()) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Slot || !isDestinationSlot(*Slot))
      continue;
    LoopDepths Depths = findLoopDepths(F);
    for (User *U : SmallVector<User *>(Slot->users()))
      if (auto *Choice = dyn_cast<StoreInst>(U);
          Choice && !Choice->getParent()->isEntryBlock())
        thread(*Choice, *Slot, Depths);
    for (BasicBlock &Block : F)
      if (SwitchInst *Switch = dispatchOf(Block, *Slot);
          Switch && !pred_empty(&Block) && Depths.lookup(&Block) != 0)
        dropThreadedCases(*Switch, *Slot);
  }
}

} // namespace lanewise::ripple
