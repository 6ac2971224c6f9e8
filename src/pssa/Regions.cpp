/// \file
/// Cuts a function at its obstacles. A *head* is a block that stays in place:
/// the entry, a block with an obstacle, a successor of one, and any block where
/// paths from two heads meet. A region is what one head alone leads to. While
/// the regions are converted, values pass between them through stack slots.

#include "pssa/Regions.h"
#include "pssa/Build.h"
#include "pssa/Canonicalize.h"
#include "pssa/Lower.h"
#include "pssa/Obstacles.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace lanewise::pssa {

using BlockSet = SmallPtrSet<BasicBlock *, 16>;
/// The entry of the region of each block that is in one.
using RegionMap = DenseMap<const BasicBlock *, BasicBlock *>;

static SmallVector<BasicBlock *> blocksOf(llvm::Function &F) {
  return to_vector(make_pointer_range(F));
}

static SmallSetVector<BasicBlock *, 2> targetsOf(BasicBlock *Block) {
  return {succ_begin(Block), succ_end(Block)};
}

/// Gives the result of an invoke a block to be stored in, and keeps a loop that
/// follows an obstacle from having a head as its header.
static void splitCriticalEdges(llvm::Function &F, const BlockSet &Pinned) {
  for (BasicBlock *From : blocksOf(F)) {
    const Instruction *End = From->getTerminator();
    if (isa<InvokeInst>(End) ||
        (Pinned.contains(From) && isa<BranchInst, SwitchInst>(End)))
      for (BasicBlock *To : targetsOf(From))
        if (!To->getUniquePredecessor())
          splitEdges(From, To);
  }
}

static BlockSet findHeads(llvm::Function &F, const BlockSet &Pinned) {
  BlockSet Heads = Pinned;
  Heads.insert(&F.front());
  for (BasicBlock *Block : Pinned)
    Heads.insert_range(successors(Block));

  // LLVM's IDFCalculator does not compile as C++20 with libstdc++ 16. A round
  // for each level of loops finds the same blocks.
  ReversePostOrderTraversal<llvm::Function *> Order(&F);
  for (size_t Known = 0; std::exchange(Known, Heads.size()) != Heads.size();) {
    DenseMap<BasicBlock *, BasicBlock *> ReachedFrom;
    for (BasicBlock *Block : Order) {
      if (Heads.contains(Block))
        ReachedFrom[Block] = Block;
      BasicBlock *Head = ReachedFrom.at(Block);
      for (BasicBlock *To : successors(Block))
        if (ReachedFrom.try_emplace(To, Head).first->second != Head)
          Heads.insert(To);
    }
  }
  return Heads;
}

/// Moves all that may move out of \p Head into a new block, and returns that.
static BasicBlock *splitHead(BasicBlock &Head) {
  BasicBlock *Entry = Head.splitBasicBlock(Head.getFirstInsertionPt());
  if (Head.isEntryBlock())
    for (Instruction &Inst : make_early_inc_range(*Entry))
      if (isa<AllocaInst>(Inst) && isa<ConstantInt>(Inst.getOperand(0)))
        Inst.moveBefore(Head.getTerminator()->getIterator());
  return Entry;
}

/// Finds the regions, and makes each way out of one a plain jump to a new
/// block.
static RegionMap formRegions(llvm::Function &F, const BlockSet &Pinned) {
  BlockSet Heads = findHeads(F, Pinned);
  RegionMap EntryOf;
  for (BasicBlock *Head : blocksOf(F)) {
    if (!Heads.contains(Head) || Pinned.contains(Head))
      continue;
    BasicBlock *Entry = splitHead(*Head);
    EntryOf[Entry] = Entry;
    for (SmallVector<BasicBlock *> Pending = {Entry}; !Pending.empty();) {
      BasicBlock *From = Pending.pop_back_val();
      for (BasicBlock *To : targetsOf(From)) {
        if (Heads.contains(To))
          EntryOf[splitEdges(From, splitEdges(From, To))] = Entry;
        else if (EntryOf.try_emplace(To, Entry).second)
          Pending.push_back(To);
      }
    }
  }
  return EntryOf;
}

/// Routes the uses of \p Inst outside its region through a new slot, if any.
static AllocaInst *spillForOutsiders(Instruction &Inst,
                                     const RegionMap &EntryOf) {
  IRBuilder<> Builder(Inst.getContext());
  AllocaInst *Slot = nullptr;
  for (Use *U : to_vector(make_pointer_range(Inst.uses()))) {
    auto *At = cast<Instruction>(U->getUser());
    if (auto *Phi = dyn_cast<PHINode>(At))
      At = Phi->getIncomingBlock(*U)->getTerminator();
    if (EntryOf.lookup(At->getParent()) == EntryOf.lookup(Inst.getParent()))
      continue;

    if (!Slot) {
      Builder.SetInsertPoint(Inst.getFunction()->front().begin());
      Slot = Builder.CreateAlloca(Inst.getType());
      auto *Call = dyn_cast<InvokeInst>(&Inst);
      BasicBlock *Defined = Call ? Call->getNormalDest() : Inst.getParent();
      // Nothing may come between a landing pad and its flag.
      Builder.SetInsertPoint(Call ? &*Defined->getFirstInsertionPt()
                                  : Defined->getTerminator());
      Builder.CreateStore(&Inst, Slot);
    }
    Builder.SetInsertPoint(At);
    Value *Reloaded = Builder.CreateLoad(Inst.getType(), Slot);
    if (auto *Phi = dyn_cast<PHINode>(U->getUser()))
      Phi->setIncomingValueForBlock(At->getParent(), Reloaded);
    else
      U->set(Reloaded);
  }
  return Slot;
}

void transformRegions(llvm::Function &F,
                      function_ref<void(Function &)> Transform) {
  auto Finish = [&](std::unique_ptr<Function> Body) {
    Transform(*Body);
    lower(std::move(Body));
  };
  canonicalize(F);
  BlockSet Pinned;
  for (BasicBlock &Block : F)
    if (findObstacle(Block))
      Pinned.insert(&Block);
  if (Pinned.empty()) {
    Finish(build(blocksOf(F), LoopInfo(DominatorTree(F))));
    return;
  }

  splitCriticalEdges(F, Pinned);
  RegionMap EntryOf = formRegions(F, Pinned);
  MapVector<BasicBlock *, SmallVector<BasicBlock *>> Regions;
  SmallVector<AllocaInst *> Slots;
  for (BasicBlock &Block : F) {
    BasicBlock *Entry = EntryOf.lookup(&Block);
    if (!Entry)
      continue;
    auto &Blocks = Regions.try_emplace(Entry, 1, Entry).first->second;
    if (&Block != Entry)
      Blocks.push_back(&Block);
    for (Instruction &Inst : Block)
      if (AllocaInst *Slot = spillForOutsiders(Inst, EntryOf))
        Slots.push_back(Slot);
  }

  // Lowering a region leaves the loops of the others as they were.
  LoopInfo Loops((DominatorTree(F)));
  for (ArrayRef<BasicBlock *> Blocks : Regions.values())
    Finish(build(Blocks, Loops));

  // A branch on a constant may have cut off a way out of its region.
  EliminateUnreachableBlocks(F);
  DominatorTree Dominators(F);
  PromoteMemToReg(Slots, Dominators);
}

} // namespace lanewise::pssa
