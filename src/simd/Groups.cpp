#include "simd/Groups.h"

#include "simd/GroupPlan.h"
#include "simd/Remarks.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

template <typename Range> SmallVector<Strided> stridedIn(Range &&Code) {
  SmallVector<Strided> Found;
  for (Instruction &I : Code)
    if (std::optional<Strided> Access = Strided::match(I))
      Found.push_back(*Access);
  return Found;
}

/// Runs the instructions from \p First to \p Last if \p Condition holds, and
/// otherwise a copy of them, which it returns.
BasicBlock *addFallback(Value *Condition, Instruction &First,
                        Instruction &Last) {
  BasicBlock *Head = First.getParent();
  BasicBlock *Usual = Head->splitBasicBlock(&First);
  BasicBlock *Tail = Usual->splitBasicBlock(Last.getNextNode());
  ValueToValueMapTy Copies;
  BasicBlock *Rare = CloneBasicBlock(Usual, Copies, "", Head->getParent());
  remapInstructionsInBlocks(Rare, Copies);
  Head->getTerminator()->eraseFromParent();
  IRBuilder<> B(Head);
  B.CreateCondBr(Condition, Usual, Rare,
                 MDBuilder(B.getContext()).createLikelyBranchWeights());

  B.SetInsertPoint(Tail->begin());
  for (Instruction &I : *Usual) {
    if (!I.isUsedOutsideOfBlock(Usual))
      continue;
    PHINode *Merged = B.CreatePHI(I.getType(), 2);
    I.replaceUsesOutsideBlock(Merged, Usual);
    Merged->addIncoming(&I, Usual);
    Merged->addIncoming(Copies[&I], Rare);
  }
  return Rare;
}

void replaceByGather(Strided Access) {
  IRBuilder<> B(&Access.call());
  CallInst *New =
      Access.stored()
          ? B.CreateMaskedScatter(Access.stored(), Access.addresses(),
                                  Access.alignment(), Access.mask())
          : B.CreateMaskedGather(Access.type(), Access.addresses(),
                                 Access.alignment(), Access.mask(),
                                 Constant::getNullValue(Access.type()));
  New->copyMetadata(Access.call());
  Access.call().replaceAllUsesWith(New);
  Access.call().eraseFromParent();
}

SmallVector<Group> formGroups(Function &F, FunctionAnalysisManager &AM) {
  SmallVector<SmallVector<Strided>> Runs;
  for (BasicBlock &Block : F)
    if (SmallVector<Strided> Found = stridedIn(Block); Found.size() > 1)
      Runs.push_back(std::move(Found));
  // What comes before a run may then be used to test it.
  for (ArrayRef<Strided> Run : Runs)
    Run.front().call().getParent()->splitBasicBlock(&Run.front().call());
  AM.invalidate(F, PreservedAnalyses::none());
  SmallVector<GroupPlan> Plans;
  for (ArrayRef<Strided> Run : Runs)
    Plans.push_back(planGroups(Run, AM.getResult<ScalarEvolutionAnalysis>(F),
                               AM.getResult<AAManager>(F)));

  SmallVector<Group> Groups;
  for (auto [Run, Plan] : zip(Runs, Plans)) {
    if (Plan.Condition)
      for (Strided Copy : stridedIn(*addFallback(
               Plan.Condition, Run.front().call(), Run.back().call())))
        if (Copy.isGuarded())
          replaceByGather(Copy);
    for (Strided Access : Plan.Unguarded)
      Access.assumeGuard();
    append_range(Groups, Plan.Groups);
  }
  return Groups;
}

} // namespace

bool lowerStridedAccesses(Function &F, FunctionAnalysisManager &AM,
                          const Target &Machine, const char *Pass) {
  // The copies that are made for rare cases are not worth a remark.
  SmallPtrSet<CallInst *, 16> Written;
  for (Strided Access : stridedIn(instructions(F)))
    Written.insert(&Access.call());
  if (Written.empty())
    return false;
  SmallVector<Group> Groups = formGroups(F, AM);
  SmallPtrSet<CallInst *, 16> Grouped;
  for (const Group &Together : Groups)
    for (const Field &Member : Together.Fields)
      Grouped.insert(&Member.Access.call());

  for (Strided Access : stridedIn(instructions(F))) {
    if (Grouped.contains(&Access.call()))
      continue;
    if (Access.isGuarded()) {
      replaceByGather(
          stridedIn(*addFallback(Access.guard(), Access.call(), Access.call()))
              .front());
      Access.assumeGuard();
    }
    Field Only{.Access = Access, .Offset = 0};
    Groups.push_back({.Fields = {Only}, .Pivot = Only});
  }
  SmallVector<const Group *> Loads;
  SmallVector<const Group *> Stores;
  for (const Group &Together : Groups)
    (Together.Pivot.Access.stored() ? Stores : Loads).push_back(&Together);
  Reporter Remarks = Pass ? Reporter(F, Pass) : Reporter();
  auto Report = [&](Strided Access) {
    if (!Written.contains(&Access.call()))
      return;
    if (Access.stored())
      Remarks.slow(Access.call(), "Scatter",
                   "this store is a scatter: the rest of each record is not "
                   "stored with it");
    else
      Remarks.slow(Access.call(), "Gather",
                   "this load is a gather: the rest of each record is not "
                   "loaded with it");
  };
  for (const Group *Together : concat<const Group *>(Loads, Stores))
    lowerGroup(*Together, Machine, Report);
  return true;
}

} // namespace lanewise::simd
