#include "ripple/prepare/Unwinding.h"

#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/shapes/Variance.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

AllocaInst *createSlot(Function &F, Type *Ty) {
  BasicBlock &Entry = F.getEntryBlock();
  AllocaInst *Slot = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
  setFlag(*Slot, HandlerSlotMD);
  return Slot;
}

/// Passes values through the stack to the uses that they no longer dominate.
void repairDominance(Function &F) {
  DominatorTree Dominators(F);
  MapVector<Instruction *, SmallVector<Use *>> Stranded;
  for (Instruction &I : instructions(F))
    for (Use &U : I.uses())
      if (!Dominators.dominates(&I, U))
        Stranded[&I].push_back(&U);

  for (auto &[Def, Uses] : Stranded) {
    AllocaInst *Slot = createSlot(F, Def->getType());
    if (auto *Call = dyn_cast<InvokeInst>(Def))
      SplitCriticalEdge(Call, 0);
    IRBuilder<> B(F.getContext());
    B.SetInsertPoint(Def->getInsertionPointAfterDef().value());
    B.CreateStore(Def, Slot);
    for (Use *U : Uses) {
      auto *Reader = cast<Instruction>(U->getUser());
      auto *Phi = dyn_cast<PHINode>(Reader);
      B.SetInsertPoint(Phi ? Phi->getIncomingBlock(*U)->getTerminator()
                           : Reader);
      Value *Reloaded = B.CreateLoad(Def->getType(), Slot);
      if (Phi)
        Phi->setIncomingValueForBlock(Phi->getIncomingBlock(*U), Reloaded);
      else
        U->set(Reloaded);
    }
  }
}

/// Whether the handler at \p Pad carries on in block code.
bool resumesUnderMask(BasicBlock &Pad, const Variance &Varying) {
  auto Normal = ordinaryBlocks(*Pad.getParent());
  df_iterator_default_set<BasicBlock *> Seen;
  Seen.insert_range(Normal);
  for (BasicBlock *Block : depth_first_ext(&Pad, Seen))
    for (BasicBlock *Next : successors(Block))
      if (Varying.isMasked(Next) && !Varying.isDeadEnd(Next) &&
          Normal.contains(Next))
        return true;
  return false;
}

} // namespace

SmallPtrSet<BasicBlock *, 32> ordinaryBlocks(Function &F) {
  df_iterator_default_set<BasicBlock *> Seen;
  for (BasicBlock &Block : F)
    if (Block.isEHPad())
      Seen.insert(&Block);
  return {from_range, depth_first_ext(&F, Seen)};
}

void Unwinding::detach(ArrayRef<InvokeInst *> Invokes, BasicBlock &Anchor) {
  Function &F = *Anchor.getParent();
  BasicBlock *Pad = Invokes.front()->getUnwindDest();
  LandingPadInst *Exception = Pad->getLandingPadInst();
  AllocaInst *Slot = createSlot(F, Exception->getType());
  BasicBlock *Rest = SplitBlock(Pad, Exception->getNextNode());
  IRBuilder<> B(Rest, Rest->begin());
  Exception->replaceAllUsesWith(B.CreateLoad(Exception->getType(), Slot));
  for (PHINode &Phi : make_early_inc_range(Pad->phis())) {
    AllocaInst *Merged = createSlot(F, Phi.getType());
    for (auto [Incoming, From] : zip(Phi.incoming_values(), Phi.blocks()))
      IRBuilder<>(From->getTerminator()).CreateStore(Incoming, Merged);
    Phi.replaceAllUsesWith(B.CreateLoad(Phi.getType(), Merged));
    Phi.eraseFromParent();
  }
  IRBuilder<>(Pad->getTerminator()).CreateStore(Exception, Slot);

  BasicBlock *Onward =
      SplitBlock(&Anchor, Anchor.getFirstNonPHIOrDbgOrAlloca());
  Anchor.getTerminator()->eraseFromParent();
  B.SetInsertPoint(&Anchor);
  CallInst *Caught = createConstruct(B, Construct::Caught, B.getInt1Ty(), {});
  B.CreateCondBr(Caught, Rest, Onward);

  MDNode *Tag = MDNode::getDistinct(F.getContext(), {});
  Handlers.push_back({.Tag = Tag,
                      .Caught = Caught,
                      .Slot = Slot,
                      .Pad = unique_value(Exception->clone())});
  for (InvokeInst *Call : Invokes)
    changeToCall(Call)->setMetadata(UnwindsToMD, Tag);
}

bool Unwinding::detach(Function &F, Diagnostics &Diags) {
  while (any_of(F, [](BasicBlock &Block) { return Block.isEHPad(); })) {
    Variance Varying(F);
    SmallVector<InvokeInst *> Invokes;
    for (BasicBlock &Block : F)
      if (auto *Call = dyn_cast<InvokeInst>(Block.getTerminator());
          Call &&
          (Varying.isMasked(&Block) || Varying.hasVaryingOperand(*Call)) &&
          (Invokes.empty() ||
           Call->getUnwindDest() == Invokes[0]->getUnwindDest()))
        Invokes.push_back(Call);
    if (Invokes.empty())
      break;
    if (resumesUnderMask(*Invokes.front()->getUnwindDest(), Varying)) {
      Diags.error(*Invokes.front(),
                  "an exception cannot be caught under a block "
                  "condition, as it would be thrown by only some lanes");
      return false;
    }

    DominatorTree Dominators(F);
    BasicBlock *Anchor = Invokes.front()->getParent();
    for (InvokeInst *Call : Invokes)
      Anchor = Dominators.findNearestCommonDominator(Anchor, Call->getParent());
    while (Varying.isMasked(Anchor))
      Anchor = Dominators[Anchor]->getIDom()->getBlock();
    detach(Invokes, *Anchor);
    EliminateUnreachableBlocks(F);
    repairDominance(F);
  }
  return true;
}

void Unwinding::restore(Function &F) {
  for (const Handler &H : Handlers) {
    BasicBlock *Before = H.Caught->getParent();
    BasicBlock *Again = SplitBlock(Before, H.Caught);
    IRBuilder<> B(H.Caught);
    PHINode *Threw = B.CreatePHI(B.getInt1Ty(), 2);
    H.Caught->replaceAllUsesWith(Threw);
    H.Caught->eraseFromParent();

    BasicBlock *Pad = BasicBlock::Create(F.getContext(), "", &F);
    B.SetInsertPoint(Pad);
    B.CreateStore(B.Insert(cast<Instruction>(*H.Pad).clone()), H.Slot);
    B.CreateBr(Again);
    Threw->addIncoming(B.getFalse(), Before);
    Threw->addIncoming(B.getTrue(), Pad);

    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(F))
      if (isa<CallInst>(I) && I.getMetadata(UnwindsToMD) == H.Tag)
        Calls.push_back(cast<CallInst>(&I));
    for (CallInst *Call : Calls)
      changeToInvokeAndSplitBasicBlock(Call, Pad);
  }
  if (Handlers.empty())
    return;
  EliminateUnreachableBlocks(F);
  repairDominance(F);
}

} // namespace lanewise::ripple
