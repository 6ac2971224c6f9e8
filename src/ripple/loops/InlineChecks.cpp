#include "ripple/loops/InlineChecks.h"

#include "pssa/Copy.h"
#include "ripple/Tags.h"
#include "ripple/calls/Inline.h"
#include "ripple/prepare/Builtins.h"
#include "ripple/prepare/Origins.h"
#include "ripple/prepare/Paths.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// A larger or deeper function is left to be inlined like any other.
constexpr unsigned MaxSize = 1000;
constexpr unsigned MaxDepth = 16;

/// Of code that returns, if at all, without having had an effect.
struct Summary {
  bool MayNotReturn = false;
  /// Other than its own locals.
  bool ReadsMemory = false;
  /// With all that it calls.
  unsigned Size = 0;
};

/// Gives \p Call the form that it would have if its callee said `[[noreturn]]`.
void markNoReturn(CallBase &Call) {
  Call.setDoesNotReturn();
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    changeToUnreachable(
        SplitEdge(Call.getParent(), Invoke->getNormalDest())->getTerminator());
  else
    changeToUnreachable(Call.getNextNode());
}

/// Makes the function return in place of \p I.
void returnAt(Instruction &I) {
  BasicBlock *Block = I.getParent();
  changeToUnreachable(&I);
  Type *Ty = Block->getParent()->getReturnType();
  ReplaceInstWithInst(
      Block->getTerminator(),
      ReturnInst::Create(Ty->getContext(), Ty->isVoidTy()
                                               ? nullptr
                                               : Constant::getNullValue(Ty)));
}

/// Calls \p Callee ahead of \p Call, with the same arguments and handler.
CallBase &callFirst(Function &Callee, CallBase &Call) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  auto *First =
      Invoke ? createCallMatchingInvoke(Invoke) : cast<CallInst>(Call.clone());
  First->insertBefore(Call.getIterator());
  First->setCalledFunction(&Callee);
  if (!Invoke)
    return *First;
  BasicBlock *Before = Call.getParent();
  changeToInvokeAndSplitBasicBlock(First, Invoke->getUnwindDest());
  for (PHINode &Phi : Invoke->getUnwindDest()->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(Call.getParent()), Before);
  return cast<CallBase>(*Before->getTerminator());
}

class CheckFinder {
public:
  CheckFinder(Function &Caller, Sources &Functions)
      : Caller(Caller), Functions(Functions),
        Library(Functions.analyses().getResult<TargetLibraryAnalysis>(Caller)) {
  }
  CheckFinder(const CheckFinder &) = delete;
  CheckFinder &operator=(const CheckFinder &) = delete;
  ~CheckFinder() {
    for (Function *Copy : reverse(Copies))
      Copy->eraseFromParent();
  }

  /// \p Call if it is to a check, or else a new call ahead of it of the checks
  /// that its callee begins with, or else null.
  CallBase *findCheck(CallBase &Call);
  /// The code to inline for \p Call, or null.
  Function *bodyOf(const CallBase &Call, unsigned Depth = 0);

private:
  std::optional<Summary> summarize(const Instruction &I, unsigned Depth);
  std::optional<Summary> summarize(Function &Body, unsigned Depth);
  Function *copyLeadingChecks(Function &Body, unsigned Depth);
  CallBase *callLeadingChecks(CallBase &Call, unsigned Depth);

  const Function &Caller;
  Sources &Functions;
  TargetLibraryInfo Library;
  DenseMap<const Function *, std::optional<Summary>> Summaries;
  DenseMap<const Function *, Function *> LeadingChecks;
  /// Callees first.
  SmallSetVector<Function *, 4> Copies;
};

Function *CheckFinder::bodyOf(const CallBase &Call, unsigned Depth) {
  Function *Callee = definedCallee(Call);
  if (Copies.contains(Callee))
    return Callee;
  if (!Callee || Depth > MaxDepth || Functions.isRipple(*Callee) ||
      Functions.isRecursive(*Callee) || Functions.hasCandidate(Call) ||
      !isCompatible(Caller, *Callee))
    return nullptr;
  Function *Body = Functions.bodyOf(*Callee);
  return Body && Body->getInstructionCount() <= MaxSize &&
                 isInlineViable(*Body).isSuccess()
             ? Body
             : nullptr;
}

std::optional<Summary> CheckFinder::summarize(const Instruction &I,
                                              unsigned Depth) {
  const Value *Stored = storedAddress(I);
  if (I.isEHPad() || (Stored && localsAt(Stored).empty()))
    return std::nullopt;
  if (const Value *Address = getLoadStorePointerOperand(&I);
      Address && !localsAt(Address).empty())
    return Summary();
  const auto *Call = dyn_cast<CallBase>(&I);
  if (isa<NoAliasScopeDeclInst>(I) ||
      (isa<CallInst>(I) && isMath(cast<CallInst>(I), Library)))
    return Summary();
  if (Stored || !I.mayWriteToMemory())
    return Summary{.ReadsMemory = I.mayReadFromMemory()};
  Function *Body = Call ? bodyOf(*Call, Depth) : nullptr;
  if (!Body)
    return std::nullopt;
  if (auto Found = Summaries.find(Body); Found != Summaries.end())
    return Found->second;
  std::optional<Summary> Own = summarize(*Body, Depth);
  return Summaries[Body] = Own;
}

std::optional<Summary> CheckFinder::summarize(Function &Body, unsigned Depth) {
  auto Returning = returningBlocks(Body);
  Summary Own{.MayNotReturn = Returning.empty(),
              .Size = Body.getInstructionCount()};
  for (const BasicBlock *Block : Returning) {
    Own.MayNotReturn |= any_of(successors(Block), [&](const BasicBlock *Next) {
      return !Returning.contains(Next) && !Next->isEHPad() && Next->size() > 1;
    });
    for (const Instruction &I : *Block) {
      std::optional<Summary> Inner = summarize(I, Depth + 1);
      if (!Inner)
        return std::nullopt;
      Own.MayNotReturn |= Inner->MayNotReturn;
      Own.ReadsMemory |= Inner->ReadsMemory;
      Own.Size += Inner->Size;
    }
  }
  return Own.Size <= MaxSize ? std::optional(Own) : std::nullopt;
}

/// The copy also ends where it would read memory, which the call that an
/// earlier lane makes might change. Null if there is no check in it.
Function *CheckFinder::copyLeadingChecks(Function &Body, unsigned Depth) {
  if (any_of(returningBlocks(Body), std::mem_fn(&BasicBlock::isEHPad)))
    return nullptr;
  Function *Copy =
      Function::Create(Body.getFunctionType(), Function::PrivateLinkage,
                       "lanewise_checks", Body.getParent());
  Copy->copyAttributesFrom(&Body);
  Copy->setSubprogram(Body.getSubprogram());
  pssa::copyBody(Body, *Copy);

  auto Returning = returningBlocks(*Copy);
  SmallVector<Instruction *> Ends;
  for (BasicBlock &Block : *Copy) {
    auto End = find_if(Block, [&](const Instruction &I) {
      std::optional<Summary> Own = summarize(I, Depth + 1);
      return !Own || Own->ReadsMemory;
    });
    if (End != Block.end() && Returning.contains(&Block))
      Ends.push_back(&*End);
  }
  for (Instruction *End : Ends) {
    if (auto *Call = dyn_cast<CallBase>(End))
      callLeadingChecks(*Call, Depth + 1);
    returnAt(*End);
  }
  EliminateUnreachableBlocks(*Copy);
  Copies.insert(Copy);
  std::optional<Summary> Own = summarize(*Copy, Depth);
  return Own && Own->MayNotReturn ? Copy : nullptr;
}

CallBase *CheckFinder::callLeadingChecks(CallBase &Call, unsigned Depth) {
  Function *Body = Call.doesNotThrow() ? nullptr : bodyOf(Call, Depth);
  if (!Body)
    return nullptr;
  if (!LeadingChecks.contains(Body))
    LeadingChecks.insert({Body, copyLeadingChecks(*Body, Depth)});
  Function *Checks = LeadingChecks.lookup(Body);
  return Checks ? &callFirst(*Checks, Call) : nullptr;
}

CallBase *CheckFinder::findCheck(CallBase &Call) {
  if (std::optional<Summary> Own = summarize(Call, 0))
    return Own->MayNotReturn ? &Call : nullptr;
  CallBase *First =
      Call.hasMetadata(CheckedMD) ? nullptr : callLeadingChecks(Call, 0);
  if (First)
    setFlag(Call, CheckedMD);
  return First;
}

} // namespace

void inlineChecks(const LoopHeader &Header, Sources &Functions) {
  CheckFinder Finder(*Header.Increment->getParent(), Functions);
  // Inlining adds blocks after the call's, so their calls are met in turn.
  for (BasicBlock *Block = Header.Test->getSuccessor(0);
       Block && Block != Header.Increment; Block = Block->getNextNode()) {
    CallBase *Check = nullptr;
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || Call->doesNotReturn())
        continue;
      if (Functions.neverReturns(*Call))
        markNoReturn(*Call);
      else
        Check = Finder.findCheck(*Call);
      if (Check)
        break;
    }
    if (!Check)
      continue;
    InlineFunctionInfo Info;
    for (BasicBlock *Inlined : inlineBody(*Check, *Finder.bodyOf(*Check), Info))
      for (Instruction &I : *Inlined)
        setFlag(I, FromCheckMD);
    for (AllocaInst *Local : Info.StaticAllocas)
      setFlag(*Local, CalleeLocalMD);
  }
}

} // namespace lanewise::ripple
