#include "block/transforms/narrow/DeferTotals.h"

#include "block/ir/Op.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::block {

namespace {

using Web = SmallSetVector<Instruction *, 16>;

/// All that \p Total goes into, up to the phis at the exits of \p L. It is
/// empty unless those are sums and phis alone, which go round the loop.
Web sumsOf(Instruction &Total, const Loop &L) {
  constexpr size_t MaxSums = 200;
  Web Found;
  Found.insert(&Total);
  bool GoesRound = false;
  for (size_t Next = 0; Next < Found.size(); ++Next)
    if (Instruction *Own = Found[Next]; L.contains(Own)) {
      GoesRound |= isa<PHINode>(Own) && Own->getParent() == L.getHeader();
      for (User *U : Own->users()) {
        auto *I = cast<Instruction>(U);
        if (Found.size() == MaxSums || I->getParent()->isEHPad() ||
            !is_contained<unsigned>(
                {Instruction::PHI, Instruction::Add, Instruction::Sub},
                I->getOpcode()))
          return {};
        Found.insert(I);
      }
    }
  return GoesRound ? Found : Web();
}

/// Gives each of \p Sums a twin in lanes, with the share that \p Total had in
/// it.
void defer(Instruction &Total, const Web &Sums, const Loop &L) {
  Value *Terms = Total.getOperand(0);
  Constant *Zero = Constant::getNullValue(Terms->getType());
  DenseMap<Value *, Value *> Twins{{&Total, Terms}};
  for (Instruction *Old : drop_begin(Sums)) {
    Instruction *New = Old->clone();
    New->mutateType(Terms->getType());
    New->dropPoisonGeneratingFlags();
    Old->dropPoisonGeneratingFlags();
    New->insertBefore(Old->getIterator());
    Twins[Old] = New;
  }
  for (Instruction *Old : drop_begin(Sums))
    for (Use &Operand : cast<Instruction>(Twins[Old])->operands()) {
      auto *From = dyn_cast<Instruction>(Operand);
      Operand.set(From && L.contains(From) ? Twins.lookup_or(From, Zero)
                                           : Zero);
    }
  for (Instruction *Old : drop_begin(Sums)) {
    if (L.contains(Old))
      continue;
    IRBuilder<> B(Old->getParent(), Old->getParent()->getFirstInsertionPt());
    B.SetCurrentDebugLocation(Total.getDebugLoc());
    Value *Share =
        Op::of(&Total).value().create(B, Total.getType(), Twins[Old]);
    Value *Whole = B.CreateAdd(Old, Share);
    Old->replaceUsesWithIf(Whole,
                           [&](Use &Own) { return Own.getUser() != Whole; });
  }
  Total.replaceAllUsesWith(Constant::getNullValue(Total.getType()));
}

} // namespace

bool deferTotals(Function &F, FunctionAnalysisManager &AM, const Target &) {
  SmallVector<Instruction *> Totals;
  for (Instruction &I : instructions(F))
    // The sum of a whole inner loop is too seldom taken to be worth a register.
    if (std::optional<Op> Own = Op::of(&I);
        Own && Own->Is == Opcode::Reduce && Own->Function == "add" &&
        I.getType()->isIntegerTy() && !isa<PHINode>(I.getOperand(0)) &&
        I.getOperand(0)->hasOneUse())
      Totals.push_back(&I);
  bool Changed = false;
  for (Instruction *Total : Totals) {
    LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
    Loop *L = Loops.getLoopFor(Total->getParent());
    if (!L)
      continue;
    Changed |= formLCSSARecursively(*L, AM.getResult<DominatorTreeAnalysis>(F),
                                    &Loops, nullptr);
    if (Web Sums = sumsOf(*Total, *L); !Sums.empty()) {
      defer(*Total, Sums, *L);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace lanewise::block
