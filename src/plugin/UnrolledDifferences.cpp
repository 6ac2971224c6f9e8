#include "plugin/UnrolledDifferences.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"

using namespace llvm;

namespace lanewise::plugin {

static bool isTunedForApple(const Function &F) {
  return F
      .getFnAttribute(F.hasFnAttribute("tune-cpu") ? "tune-cpu" : "target-cpu")
      .getValueAsString()
      .starts_with("apple-");
}

/// The loop may have no preheader yet, which LLVM's own test for a reduction
/// needs. A counter is told from a total by its other readers.
static bool isTotal(const PHINode &Phi, const Instruction &Difference) {
  const BasicBlock *Body = Phi.getParent();
  const Value *Next = Phi.getIncomingValueForBlock(Body);
  auto FeedsOnlyItself = [&](const Value *V) {
    return all_of(V->users(), [&](const User *U) {
      return U == &Phi || U == &Difference || U == Next ||
             cast<Instruction>(U)->getParent() != Body;
    });
  };
  return FeedsOnlyItself(&Phi) && FeedsOnlyItself(&Difference) &&
         FeedsOnlyItself(Next);
}

/// Only a loop of one block gets several totals.
static void addNegations(BasicBlock &Body) {
  for (Instruction &I : make_early_inc_range(Body)) {
    auto *Phi = I.getOpcode() == Instruction::Sub
                    ? dyn_cast<PHINode>(I.getOperand(0))
                    : nullptr;
    if (!Phi || Phi->getParent() != &Body || !isTotal(*Phi, I))
      continue;
    IRBuilder<> B(&I);
    I.replaceAllUsesWith(B.CreateAdd(Phi, B.CreateNeg(I.getOperand(1))));
    I.eraseFromParent();
  }
}

void unrollDifferencesAsSums(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerBeforeNonSkippedPassCallback([](StringRef Pass, Any IR) {
    if (Pass != LoopUnrollPass::name())
      return;
    auto &F = const_cast<Function &>(*any_cast<const Function *>(IR));
    if (isTunedForApple(F))
      for (BasicBlock &Block : F)
        if (is_contained(successors(&Block), &Block))
          addNegations(Block);
  });
}

} // namespace lanewise::plugin
