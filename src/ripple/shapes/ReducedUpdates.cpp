#include "ripple/shapes/ReducedUpdates.h"

#include "ripple/Constructs.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// The one edge into \p Phi that does not come straight from a test, if all the
/// others bring one value.
Use *updateOf(PHINode &Phi) {
  Use *Update = nullptr;
  Value *Old = nullptr;
  for (Use &Incoming : Phi.incoming_values()) {
    if (Phi.getIncomingBlock(Incoming)->getSingleSuccessor()) {
      if (std::exchange(Update, &Incoming))
        return nullptr;
    } else if (Value *Other = std::exchange(Old, Incoming);
               Other && Other != Old) {
      return nullptr;
    }
  }
  return Old ? Update : nullptr;
}

/// The dimensions of the reductions below \p Fork that \p Result comes from.
block::DimSet reducedDims(Value *Result, const BasicBlock *Fork,
                          const DominatorTree &Dominators) {
  block::DimSet Dims = 0;
  SetVector<Value *> Inputs;
  Inputs.insert(Result);
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    auto *I = dyn_cast<Instruction>(Inputs[Index]);
    if (!I || !Dominators.properlyDominates(Fork, I->getParent()))
      continue;
    if (constructOf(I) == Construct::Reduce)
      Dims |= dimsAt(*cast<CallBase>(I), 0);
    Inputs.insert_range(I->operand_values());
    // A branch on a reduction updates from it too, as in a running maximum.
    if (auto *Phi = dyn_cast<PHINode>(I))
      Inputs.insert(
          Dominators[Phi->getParent()]->getIDom()->getBlock()->getTerminator());
  }
  return Dims;
}

} // namespace

void markReducedUpdates(Function &F) {
  if (callsOf(Construct::Reduce, F).empty())
    return;
  DominatorTree Dominators(F);
  for (BasicBlock &Block : F)
    for (PHINode &Phi : Block.phis()) {
      Use *Update = updateOf(Phi);
      // A loop's header merges no `if`, and an i1 is from `&&` or `||`.
      if (!Update || Phi.getType()->isIntegerTy(1) ||
          any_of(Phi.blocks(), [&](BasicBlock *From) {
            return Dominators.dominates(&Block, From);
          }))
        continue;
      block::DimSet Dims = reducedDims(
          *Update, Dominators[&Block]->getIDom()->getBlock(), Dominators);
      if (Dims == 0)
        continue;
      IRBuilder<> B(Phi.getIncomingBlock(*Update)->getTerminator());
      Update->set(createConstruct(B, Construct::Reduced, Phi.getType(),
                                  {B.getInt64(Dims), *Update}));
    }
}

} // namespace lanewise::ripple
