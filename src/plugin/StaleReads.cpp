#include "plugin/StaleReads.h"

#include "support/Marks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/GVN.h"

using namespace llvm;

namespace lanewise::plugin {

static bool isUnmarkedRead(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->onlyReadsMemory() && !Call->doesNotAccessMemory() &&
         !Call->isConvergent();
}

/// \p Join, and the blocks that GVN merges into it before it starts.
static SmallSetVector<BasicBlock *, 4> mergedInto(BasicBlock &Join) {
  SmallSetVector<BasicBlock *, 4> Merged;
  BasicBlock *Next = &Join;
  do {
    Merged.insert(Next);
    Next = Next->getUniqueSuccessor();
  } while (Next && Next->getUniquePredecessor());
  return Merged;
}

/// The reads at a join whose operands may depend on the path that led there.
static SmallVector<WeakVH> findReadsAtRisk(Function &F) {
  if (none_of(instructions(F), isUnmarkedRead))
    return {};
  // GVN does not look round a loop.
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Backedges;
  FindFunctionBackedges(F, Backedges);
  SmallPtrSet<const BasicBlock *, 8> Headers(from_range,
                                             make_second_range(Backedges));
  SmallVector<WeakVH> Reads;
  for (BasicBlock &Join : F) {
    if (pred_empty(&Join) || Join.getUniquePredecessor() ||
        Headers.contains(&Join))
      continue;
    SmallSetVector<BasicBlock *, 4> Merged = mergedInto(Join);
    auto IsMadeHere = [&](Value *V) {
      auto *Made = dyn_cast<Instruction>(V);
      return Made && Merged.contains(Made->getParent());
    };
    for (BasicBlock *Block : Merged)
      for (Instruction &I : *Block)
        if (isUnmarkedRead(I) && any_of(I.operand_values(), IsMadeHere))
          Reads.emplace_back(&I);
  }
  return Reads;
}

void avoidStaleReads(PassInstrumentationCallbacks &Callbacks) {
  auto Marked = std::make_shared<SmallVector<WeakVH>>();
  Callbacks.registerBeforeNonSkippedPassCallback([=](StringRef Pass, Any IR) {
    if (Pass != GVNPass::name())
      return;
    *Marked = findReadsAtRisk(
        const_cast<Function &>(*any_cast<const Function *>(IR)));
    for (Value *Read : *Marked)
      cast<CallInst>(Read)->setConvergent();
  });
  Callbacks.registerAfterPassCallback(
      [=](StringRef, const Any &, const PreservedAnalyses &) {
        for (Value *Read : std::exchange(*Marked, {}))
          if (Read)
            cast<CallInst>(Read)->setNotConvergent();
      });
}

PreservedAnalyses AvoidStaleReadsInLinkerPass::run(Function &F,
                                                   FunctionAnalysisManager &) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  for (Instruction &I : instructions(F))
    if (isa<IntrinsicInst>(I) && isUnmarkedRead(I))
      cast<CallInst>(I).setConvergent();
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise::plugin
