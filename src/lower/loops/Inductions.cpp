#include "lower/loops/Inductions.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

std::optional<APInt> distance(const Walk &From, const Walk &To,
                              ScalarEvolution &SE) {
  if (From.Steps->getType() != To.Steps->getType())
    return std::nullopt;
  return SE.computeConstantDifference(To.Steps, From.Steps);
}

} // namespace

SmallVector<Group> groupsOf(ArrayRef<Walk> Walks, ScalarEvolution &SE) {
  SmallVector<Group> Groups;
  for (const Walk &New : Walks) {
    auto *Found = find_if(Groups, [&](const Group &Known) {
      return distance(Known.front(), New, SE).has_value();
    });
    Group &Joined = Found == Groups.end() ? Groups.emplace_back() : *Found;
    Joined.push_back(New);
    if (distance(Joined.front(), New, SE)->isNegative())
      std::swap(Joined.front(), Joined.back());
  }
  return Groups;
}

Use *addressOf(Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  Intrinsic::ID ID = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (isa<LoadInst>(I) || ID == Intrinsic::masked_load)
    return &I.getOperandUse(0);
  if (isa<StoreInst>(I) || ID == Intrinsic::masked_store)
    return &I.getOperandUse(1);
  return nullptr;
}

bool isKnownAhead(const SCEV *S, const Loop &L, ScalarEvolution &SE) {
  return !isa<SCEVCouldNotCompute>(S) && SE.isLoopInvariant(S, &L) &&
         SCEVExpander(SE, "").isSafeToExpandAt(
             S, L.getLoopPreheader()->getTerminator());
}

bool isWalk(const SCEVAddRecExpr *Steps, const Loop &L, ScalarEvolution &SE) {
  return Steps && Steps->getLoop() == &L && Steps->isAffine() &&
         all_of(Steps->operands(),
                [&](const SCEV *S) { return isKnownAhead(S, L, SE); });
}

PHINode *addCounter(Loop &L, Value *Start, Value *Step) {
  IRBuilder<> B(L.getHeader(), L.getHeader()->begin());
  PHINode *Counter = B.CreatePHI(Start->getType(), 2);
  B.SetInsertPoint(L.getLoopLatch()->getTerminator());
  Counter->addIncoming(Start, L.getLoopPreheader());
  Counter->addIncoming(Start->getType()->isPointerTy()
                           ? B.CreatePtrAdd(Counter, Step)
                           : B.CreateAdd(Counter, Step),
                       L.getLoopLatch());
  return Counter;
}

void thawIndices(Loop &L, ScalarEvolution &SE) {
  auto Frozen = [&](const SCEV *S) {
    Instruction *Ahead = L.getLoopPreheader()->getTerminator();
    Value *V = SCEVExpander(SE, "").expandCodeFor(S, nullptr, Ahead);
    return isa<ConstantInt>(V) ? V : IRBuilder<>(Ahead).CreateFreeze(V);
  };
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (!isa<FreezeInst>(I) || !I.getType()->isIntegerTy())
        continue;
      const auto *Steps = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(I.getOperand(0)));
      if (!isWalk(Steps, L, SE))
        continue;
      Value *Start = Frozen(Steps->getStart());
      Value *Counter =
          addCounter(L, Start, Frozen(Steps->getStepRecurrence(SE)));
      SE.forgetValue(&I);
      I.replaceAllUsesWith(Counter);
      I.eraseFromParent();
    }
}

SmallVector<PHINode *> addPointers(Loop &L, ArrayRef<Walk> Walks,
                                   ScalarEvolution &SE) {
  SmallVector<PHINode *> Pointers;
  SmallVector<WeakTrackingVH> Replaced;
  for (const Group &Each : groupsOf(Walks, SE)) {
    auto Expand = [&](const SCEV *S) {
      return SCEVExpander(SE, "").expandCodeFor(
          S, nullptr, L.getLoopPreheader()->getTerminator());
    };
    const Walk &Lowest = Each.front();
    Value *Start = Expand(Lowest.Steps->getStart());
    Pointers.push_back(
        addCounter(L, Start, Expand(Lowest.Steps->getStepRecurrence(SE))));
    for (const Walk &Member : Each) {
      IRBuilder<> B(cast<Instruction>(Member.Address->getUser()));
      Replaced.emplace_back(*Member.Address);
      Member.Address->set(B.CreatePtrAdd(
          Pointers.back(), B.getInt(*distance(Lowest, Member, SE))));
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  return Pointers;
}

} // namespace lanewise::lower
