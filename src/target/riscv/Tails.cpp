#include "target/riscv/Tails.h"

#include "support/Marks.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MustExecute.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::riscv {

namespace {

/// The form of \p I that takes a count of lanes, if it has one.
Intrinsic::ID countedFormOf(const Instruction &I) {
  // The back end has no such forms for the short reals.
  if (I.getType()->getScalarType()->is16bitFPTy() ||
      I.getType()->isIntOrIntVectorTy(1))
    return Intrinsic::not_intrinsic;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained({Intrinsic::fma, Intrinsic::fmuladd},
                        Call->getIntrinsicID())
               ? VPIntrinsic::getForIntrinsic(Call->getIntrinsicID())
               : Intrinsic::not_intrinsic;
  return isa<BinaryOperator>(I) && I.getOpcode() != Instruction::FRem
             ? VPIntrinsic::getForOpcode(I.getOpcode())
             : Intrinsic::not_intrinsic;
}

/// What leads to the \p Stores, which all have one count, and to nothing else.
SetVector<Instruction *> onlyFeeding(ArrayRef<VPIntrinsic *> Stores) {
  SetVector<Instruction *> Found;
  auto Add = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (I && isa<FixedVectorType>(I->getType()) &&
        (isa<PHINode>(I) || countedFormOf(*I) != Intrinsic::not_intrinsic))
      Found.insert(I);
  };
  for (VPIntrinsic *Store : Stores)
    Add(Store->getMemoryDataParam());
  // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way.
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for_each(Found[Next]->operand_values(), Add);
  SmallVector<Instruction *> Doubtful(Found.getArrayRef());
  SmallPtrSet<Value *, 16> Kept(from_range, Found);
  while (!Doubtful.empty()) {
    Instruction *I = Doubtful.pop_back_val();
    if (all_of(I->users(),
               [&](User *U) {
                 return Kept.contains(U) || is_contained(Stores, U);
               }) ||
        !Kept.erase(I))
      continue;
    for (Value *Operand : I->operand_values())
      if (Kept.contains(Operand))
        Doubtful.push_back(cast<Instruction>(Operand));
  }
  Found.remove_if([&](Instruction *I) { return !Kept.contains(I); });
  return Found;
}

void shorten(Instruction &I, Value *Count) {
  IRBuilder<> B(&I);
  SmallVector<Value *> Args(isa<CallInst>(I) ? cast<CallInst>(I).args()
                                             : I.operands());
  Args.append(
      {B.getAllOnesMask(cast<VectorType>(I.getType())->getElementCount()),
       Count});
  I.replaceAllUsesWith(
      B.CreateIntrinsic(countedFormOf(I), I.getType(), Args,
                        isa<FPMathOperator>(I) ? &I : nullptr));
  I.eraseFromParent();
}

} // namespace

PreservedAnalyses ShortenTailsPass::run(Function &F,
                                        FunctionAnalysisManager &AM) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  auto &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
  auto &Loops = AM.getResult<LoopAnalysis>(F);
  // Values that are carried round are looked for in loops only.
  if (mayContainIrreducibleControl(F, &Loops))
    return PreservedAnalyses::all();
  // Equal counts may have been computed apart.
  MapVector<const SCEV *, SmallVector<VPIntrinsic *>> Stores, Loads;
  for (Instruction &I : instructions(F))
    if (auto *Access = dyn_cast<VPIntrinsic>(&I);
        Access && is_contained({Intrinsic::vp_load, Intrinsic::vp_store},
                               Access->getIntrinsicID()))
      (I.getType()->isVoidTy()
           ? Stores
           : Loads)[SE.getSCEV(Access->getVectorLengthParam())]
          .push_back(Access);
  for (const auto &[Count, Own] : Stores) {
    SetVector<Instruction *> Feeding = onlyFeeding(Own);
    // A value must not be carried to where the count is another.
    if (any_of(Feeding, [&](Instruction *I) {
          return isa<PHINode>(I) && Loops.isLoopHeader(I->getParent()) &&
                 !SE.isLoopInvariant(Count, Loops.getLoopFor(I->getParent()));
        }))
      continue;
    for (Instruction *I :
         make_filter_range(Feeding, std::not_fn(IsaPred<PHINode>))) {
      auto *Load = find_if(Loads[Count], [&](VPIntrinsic *Some) {
        return Some->getParent() == I->getParent() && Some->comesBefore(I);
      });
      if (Load != Loads[Count].end() && Loops.getLoopFor(I->getParent()))
        shorten(*I, (*Load)->getVectorLengthParam());
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise::riscv
