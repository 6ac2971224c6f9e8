#include "ripple/prepare/DeadEnds.h"

#include "pssa/Copy.h"
#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/shapes/Variance.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// Makes \p Blocks read the first active lane of each value from outside.
void pickInputs(ArrayRef<BasicBlock *> Blocks, IRBuilderBase &B,
                const Variance &Varying) {
  DenseMap<Value *, Value *> Picked;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      for (Use &Operand : I.operands()) {
        // The copies are new, so nothing in them is known to vary.
        if (!Varying.varies(Operand) ||
            !VectorType::isValidElementType(Operand->getType()))
          continue;
        Value *&Lane = Picked[Operand];
        if (!Lane)
          Lane = createConstruct(
              B, Construct::Pick, Operand->getType(),
              {B.getInt64(block::AllDims), B.getTrue(), Operand});
        Operand.set(Lane);
      }
}

bool hasConstruct(const BasicBlock *Block) {
  return any_of(*Block, needsOtherLanes);
}

/// Gives the edge from \p From to \p Dead its own copy of the dead end, which
/// then continues at \p Live.
void rejoin(BasicBlock &From, BasicBlock &Dead, BasicBlock &Live,
            const Variance &Varying) {
  Function &F = *From.getParent();
  BasicBlock *Exit =
      BasicBlock::Create(F.getContext(), "", &F, From.getNextNode());
  BasicBlock *Entry = BasicBlock::Create(F.getContext(), "", &F, Exit);
  ValueToValueMapTy Copies;
  Copies[&From] = Entry;
  SmallVector<BasicBlock *> Blocks =
      pssa::copyBlocks(to_vector(depth_first(&Dead)), F, Exit, Copies);

  IRBuilder<> B(Entry);
  B.SetCurrentDebugLocation(From.getTerminator()->getDebugLoc());
  B.SetInsertPoint(B.CreateBr(Blocks.front()));

  for (BasicBlock *Block : Blocks) {
    for (PHINode &Phi : Block->phis()) {
      // Keep one value for each edge that the copy has.
      unsigned Old = Phi.getNumIncomingValues();
      for (BasicBlock *Edge : predecessors(Block))
        Phi.addIncoming(Phi.getIncomingValueForBlock(Edge), Edge);
      Phi.removeIncomingValueIf([&](unsigned Index) { return Index < Old; });
    }
    for (Instruction &I : *Block)
      I.setMetadata(PlainCallMD, nullptr);
    if (isa<UnreachableInst>(Block->getTerminator()))
      ReplaceInstWithInst(Block->getTerminator(), BranchInst::Create(Exit));
  }
  // With a construct in it, the path means to look at all its lanes.
  if (none_of(Blocks, hasConstruct))
    pickInputs(Blocks, B, Varying);

  for (BasicBlock *Next : successors(&From))
    if (Next == &Dead)
      Dead.removePredecessor(&From, /*KeepOneInputPHIs=*/true);
  From.getTerminator()->replaceSuccessorWith(&Dead, Entry);
  BranchInst::Create(&Live, Exit);
  for (PHINode &Phi : Live.phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(&From), Exit);
}

} // namespace

void rejoinDeadEnds(Function &F) {
  Variance Varying(F);
  SetVector<std::tuple<BasicBlock *, BasicBlock *, BasicBlock *>> Forks;
  for (BasicBlock &Block : F) {
    auto Ways = successors(&Block);
    auto Live =
        find_if(Ways, [&](BasicBlock *To) { return !Varying.isDeadEnd(To); });
    if (!isa<BranchInst, SwitchInst>(Block.getTerminator()) ||
        Live == Ways.end())
      continue;
    for (BasicBlock *To : Ways)
      if (Varying.isDeadEnd(To) && Varying.isMasked(To) &&
          (Varying.isMasked(&Block) ||
           Varying.hasVaryingOperand(*Block.getTerminator())))
        Forks.insert({&Block, To, *Live});
  }
  for (auto [From, Dead, Live] : Forks)
    rejoin(*From, *Dead, *Live, Varying);
  EliminateUnreachableBlocks(F, nullptr, /*KeepOneInputPHIs=*/true);
}

} // namespace lanewise::ripple
