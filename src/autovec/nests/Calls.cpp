#include "autovec/nests/Calls.h"

#include "autovec/nests/QuickCalls.h"
#include "block/ir/Math.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

bool fillsPrivate(const Instruction &I, const LoopFacts &Facts) {
  const auto *Fill = dyn_cast<MemIntrinsic>(&I);
  if (!Fill || Fill->isVolatile() || !Facts.Own.holds(Fill->getRawDest()))
    return false;
  const auto *Copy = dyn_cast<MemTransferInst>(Fill);
  const auto *Table =
      Copy ? dyn_cast<GlobalVariable>(getUnderlyingObject(Copy->getSource()))
           : nullptr;
  return !Copy || Facts.Own.holds(Copy->getRawSource()) ||
         (Table && Table->isConstant());
}

/// Whether \p Call may write to a local that is the same in each lane.
bool writesSharedLocal(const CallInst &Call, const LoopFacts &Facts) {
  return any_of(Call.args(), [&](const Use &Arg) {
    if (!Arg->getType()->isPointerTy() || Facts.Own.holds(Arg) ||
        Call.onlyReadsMemory() || Call.onlyReadsMemory(Arg.getOperandNo()))
      return false;
    return isa<AllocaInst>(getUnderlyingObject(Arg, /*MaxLookup=*/0)) &&
           Facts.L.isLoopInvariant(Arg);
  });
}

} // namespace

bool isComplexArithmetic(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && !V.getType()->isVoidTy() &&
         is_contained<StringRef>(
             {"__mulsc3", "__muldc3", "__divsc3", "__divdc3"},
             Callee->getName());
}

bool isPartOfComplexResult(const Instruction &I) {
  return (isa<ExtractValueInst>(I) ||
          (isa<ExtractElementInst>(I) && isa<Constant>(I.getOperand(1)))) &&
         isComplexArithmetic(*I.getOperand(0));
}

CallEffect effectOf(const CallInst &Call, const LoopFacts &Facts,
                    const Analyses &With) {
  if (Call.isConvergent() || Call.isInlineAsm() || Call.hasOperandBundles() ||
      Call.cannotDuplicate() || Call.canReturnTwice())
    return CallEffect::Unknown;
  LibFunc Known{};
  bool IsInLibrary = With.Library.getLibFunc(Call, Known);
  if (roundsToInteger(Call))
    return CallEffect::MostlyNone;
  if ((Call.doesNotAccessMemory() && !Call.mayHaveSideEffects()) ||
      (isComplexArithmetic(Call) && all_of(Call.users(), [](const User *U) {
         return isPartOfComplexResult(*cast<Instruction>(U));
       })))
    return CallEffect::None;
  if (IsInLibrary && (Known == LibFunc_sqrt || Known == LibFunc_sqrtf))
    return CallEffect::MostlyNone;
  if (IsInLibrary && block::callsMath(Call))
    return CallEffect::Errno;
  // Such as those for the stack or for variable arguments.
  bool IsSpecial = isa<IntrinsicInst>(Call) && !isa<MemIntrinsic>(Call);
  return fillsPrivate(Call, Facts) || (Facts.Asked.covers(Call) && !IsSpecial &&
                                       !isComplexArithmetic(Call))
             ? CallEffect::InOwnLane
             : CallEffect::Unknown;
}

std::optional<Refusal> orderCalls(LoopFacts &Facts, const Analyses &With) {
  if (Facts.Calls.empty())
    return std::nullopt;
  for (Instruction *Call : Facts.Calls) {
    if (fillsPrivate(*Call, Facts))
      continue;
    if (isa<CallInst>(Call) && writesSharedLocal(*cast<CallInst>(Call), Facts))
      return Refusal{.Why = Reason::SharedLocal, .At = Call};
    for (const Access &A : Facts.Where.Accesses) {
      Value *Address = getLoadStorePointerOperand(A.Inst);
      ModRefInfo Effect = With.Aliases.getModRefInfo(
          Call, MemoryLocation::getBeforeOrAfter(Address));
      if (Facts.Own.holds(Address) ||
          !(A.writes() ? isModOrRefSet(Effect) : isModSet(Effect)))
        continue;
      if (!Facts.Asked.covers(*A.Inst) || Facts.Hoisted.contains(A.Inst) ||
          Facts.Serial.contains(A.Inst) ||
          (A.writes() && !isApartInEachLane(A)))
        return Refusal{.Why = Reason::MayOverlap, .At = Call, .Other = A.Inst};
    }
  }
  SmallVector<Instruction *> Earlier;
  for (BasicBlock *Block : Facts.Order)
    for (Instruction &I : *Block) {
      if (!isa<LoadInst, StoreInst>(I) && !Facts.Calls.contains(&I))
        continue;
      for (Instruction *Before : Earlier)
        if (Facts.Calls.contains(Before) || Facts.Calls.contains(&I))
          Facts.Memory.Orderings.push_back(
              {.From = Before, .To = &I, .Distance = 0});
      Earlier.push_back(&I);
    }
  return std::nullopt;
}

} // namespace lanewise::autovec
