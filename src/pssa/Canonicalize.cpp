/// \file
/// Removes the two things that predicates cannot describe: a landing pad shared
/// by several invokes, and a cycle with several entries. LLVM's FixIrreducible
/// does not take switches or invokes, so the second is done here too.

#include "pssa/Canonicalize.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::pssa {

BasicBlock *splitEdges(BasicBlock *From, BasicBlock *To) {
  auto *Middle = BasicBlock::Create(To->getContext(), "", To->getParent(), To);
  BranchInst::Create(To, Middle);
  // Search from the narrower end: either may have thousands of edges.
  Instruction *Branch = From->getTerminator();
  if (To->hasNUsesOrMore(Branch->getNumSuccessors()))
    Branch->replaceSuccessorWith(To, Middle);
  else
    for (Use &U : make_early_inc_range(To->uses()))
      if (U.getUser() == Branch)
        U.set(Middle);
  for (PHINode &Phi : To->phis()) {
    Phi.setIncomingBlock(Phi.getBasicBlockIndex(From), Middle);
    Phi.removeIncomingValueIf(
        [&](unsigned I) { return Phi.getIncomingBlock(I) == From; });
  }
  return Middle;
}

/// Gives each invoke that unwinds to \p Shared a copy of its landing pad.
static void separateLandingPads(BasicBlock &Shared) {
  LandingPadInst *Pad = Shared.getLandingPadInst();
  IRBuilder<> Builder(Pad);
  PHINode *Exception = Builder.CreatePHI(Pad->getType(), pred_size(&Shared));
  DenseMap<BasicBlock *, BasicBlock *> OwnPads;
  for (BasicBlock *From : to_vector(predecessors(&Shared))) {
    auto *Own = BasicBlock::Create(Shared.getContext(), "", Shared.getParent(),
                                   From->getNextNode());
    cast<InvokeInst>(From->getTerminator())->setUnwindDest(Own);
    OwnPads[From] = Own;
    Builder.SetInsertPoint(Own);
    Exception->addIncoming(Builder.Insert(Pad->clone(), "pad"), From);
    // Lowering the invoke overrides the constant.
    Builder.Insert(new FreezeInst(Builder.getFalse()), "unwound");
    Builder.CreateBr(&Shared);
  }
  for (PHINode &Phi : Shared.phis())
    for (unsigned I : seq(Phi.getNumIncomingValues()))
      Phi.setIncomingBlock(I, OwnPads.lookup(Phi.getIncomingBlock(I)));
  Exception->takeName(Pad);
  Pad->replaceAllUsesWith(Exception);
  Pad->eraseFromParent();
}

/// Passes the phis of \p Entries through the block of \p Model, whose incoming
/// edges \p EdgesTo lists by entry. Whatever else is live into one entry
/// dominates them all.
static void carryPhis(ArrayRef<BasicBlock *> Entries,
                      ArrayRef<SmallVector<unsigned, 2>> EdgesTo,
                      PHINode &Model) {
  // A carrier has an operand for every edge, so many entries must share them.
  // A few need not, and their variables are easier to analyze apart.
  constexpr unsigned Groups = 8;
  DenseMap<std::tuple<unsigned, Type *, unsigned>, PHINode *> Carriers;
  for (auto [Number, Entry, Edges] : enumerate(Entries, EdgesTo)) {
    SmallDenseMap<Type *, unsigned> Used;
    for (PHINode &Phi : Entry->phis()) {
      Type *Ty = Phi.getType();
      PHINode *&Carrier = Carriers[{Number % Groups, Ty, Used[Ty]++}];
      if (!Carrier) {
        Carrier = PHINode::Create(Ty, Model.getNumIncomingValues(),
                                  Phi.getName(), Model.getIterator());
        for (BasicBlock *From : Model.blocks())
          Carrier->addIncoming(PoisonValue::get(Ty), From);
      }
      for (unsigned I : Edges)
        Carrier->setIncomingValue(
            I, Phi.removeIncomingValue(Model.getIncomingBlock(I), false));
      Phi.addIncoming(Carrier, Model.getParent());
    }
  }
}

/// Sends the edges that enter \p C, and those back to its header, through one
/// new header that switches on where they were going.
static void unifyEntries(const Cycle &C) {
  SmallSetVector<std::pair<BasicBlock *, unsigned>, 8> Edges;
  for (auto [Number, Entry] : enumerate(C.entries()))
    for (BasicBlock *From : predecessors(Entry))
      if (Entry == C.getHeader() || !C.contains(From))
        Edges.insert({From, Number});
  if (any_of(make_first_range(Edges), [](const BasicBlock *From) {
        return isa<IndirectBrInst, CallBrInst>(From->getTerminator());
      }))
    return;

  BasicBlock *Header = C.getHeader();
  auto *Hub =
      BasicBlock::Create(Header->getContext(), "", Header->getParent(), Header);
  IRBuilder<> Builder(Hub);
  PHINode *Wanted =
      Builder.CreatePHI(Builder.getInt32Ty(), Edges.size(), "entry");
  SmallVector<SmallVector<unsigned, 2>> EdgesTo(C.getEntries().size());
  for (auto [From, Number] : Edges) {
    BasicBlock *Middle = splitEdges(From, C.getEntries()[Number]);
    Middle->getTerminator()->setSuccessor(0, Hub);
    EdgesTo[Number].push_back(Wanted->getNumIncomingValues());
    Wanted->addIncoming(Builder.getInt32(Number), Middle);
  }
  carryPhis(C.getEntries(), EdgesTo, *Wanted);

  SwitchInst *Dispatch = Builder.CreateSwitch(Wanted, Header);
  for (auto [Number, Entry] : drop_begin(enumerate(C.entries())))
    Dispatch->addCase(Builder.getInt32(Number), Entry);
}

/// Spares most functions CycleInfo, whose time is quadratic in the number of
/// loops within one loop.
static bool isReducible(Function &F) {
  LoopInfo Loops((DominatorTree(F)));
  ReversePostOrderTraversal<const Function *> Order(&F);
  return !containsIrreducibleCFG<const BasicBlock *>(Order, Loops);
}

void canonicalize(Function &F) {
  EliminateUnreachableBlocks(F);
  for (BasicBlock *Block : to_vector(make_pointer_range(F)))
    if (Block->isLandingPad())
      separateLandingPads(*Block);

  if (isReducible(F))
    return;
  // Outer cycles go first: their hubs lie outside the inner ones.
  CycleInfo Cycles;
  Cycles.compute(F);
  for (const Cycle *Outermost : Cycles.toplevel_cycles())
    for (const Cycle *C : depth_first(Outermost))
      if (!C->isReducible())
        unifyEntries(*C);
}

} // namespace lanewise::pssa
