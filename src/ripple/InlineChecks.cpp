#include "ripple/InlineChecks.h"

#include "ripple/Inline.h"
#include "ripple/Origins.h"
#include "ripple/Tags.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// A larger or deeper function is left to be inlined like any other.
constexpr unsigned MaxSize = 1000;
constexpr unsigned MaxDepth = 16;

class CheckFinder {
public:
  CheckFinder(const Function &Caller, Sources &Functions)
      : Caller(Caller), Functions(Functions) {}

  bool isCheck(const CallBase &Call) {
    std::optional<Summary> Callee = summarize(Call, 0);
    return Callee && Callee->MayNotReturn;
  }

private:
  /// Of a function that returns, if at all, without having had an effect.
  struct Summary {
    bool MayNotReturn = false;
    /// With all that it calls.
    unsigned Size = 0;
  };

  std::optional<Summary> summarize(const CallBase &Call, unsigned Depth);
  std::optional<Summary> summarize(Function &Body, unsigned Depth);

  const Function &Caller;
  Sources &Functions;
  DenseMap<const Function *, std::optional<Summary>> Known;
};

std::optional<CheckFinder::Summary> CheckFinder::summarize(Function &Body,
                                                           unsigned Depth) {
  df_iterator_default_set<BasicBlock *> Returning;
  for (BasicBlock &Block : Body)
    if (isa<ReturnInst>(Block.getTerminator()))
      for_each(inverse_depth_first_ext(&Block, Returning), std::identity());
  if (Returning.empty())
    return std::nullopt;

  Summary Own{.Size = Body.getInstructionCount()};
  for (BasicBlock *Block : Returning) {
    Own.MayNotReturn |= any_of(successors(Block), [&](BasicBlock *Next) {
      return !Returning.contains(Next) && !Next->isEHPad() && Next->size() > 1;
    });
    for (Instruction &I : *Block) {
      const Value *Address = storedAddress(I);
      if (Block->isEHPad() || (Address && localsAt(Address).empty()))
        return std::nullopt;
      if (Address || !I.mayWriteToMemory() || isa<NoAliasScopeDeclInst>(I))
        continue;
      auto *Call = dyn_cast<CallBase>(&I);
      std::optional<Summary> Inner =
          Call ? summarize(*Call, Depth + 1) : std::nullopt;
      if (!Inner)
        return std::nullopt;
      Own.MayNotReturn |= Inner->MayNotReturn;
      Own.Size += Inner->Size;
    }
  }
  return Own.Size <= MaxSize ? std::optional(Own) : std::nullopt;
}

std::optional<CheckFinder::Summary> CheckFinder::summarize(const CallBase &Call,
                                                           unsigned Depth) {
  Function *Callee = definedCallee(Call);
  if (!Callee || Depth > MaxDepth || Functions.isRipple(*Callee) ||
      Functions.isRecursive(*Callee) || Functions.hasCandidate(Call) ||
      !isCompatible(Caller, *Callee))
    return std::nullopt;
  if (auto Found = Known.find(Callee); Found != Known.end())
    return Found->second;
  Function *Body = Functions.bodyOf(*Callee);
  std::optional<Summary> Own = Body && isInlineViable(*Body).isSuccess()
                                   ? summarize(*Body, Depth)
                                   : std::nullopt;
  return Known[Callee] = Own;
}

} // namespace

void inlineChecks(const LoopHeader &Header, Sources &Functions) {
  CheckFinder Finder(*Header.Increment->getParent(), Functions);
  // Inlining adds blocks after the call's, so their calls are met in turn.
  for (BasicBlock *Block = Header.Test->getSuccessor(0);
       Block && Block != Header.Increment; Block = Block->getNextNode()) {
    auto Call = find_if(*Block, [&](const Instruction &I) {
      return isa<CallBase>(I) && Finder.isCheck(cast<CallBase>(I));
    });
    if (Call == Block->end())
      continue;
    InlineFunctionInfo Info;
    auto &Check = cast<CallBase>(*Call);
    for (BasicBlock *Inlined :
         inlineBody(Check, *Functions.bodyOf(*definedCallee(Check)), Info))
      for (Instruction &I : *Inlined)
        setFlag(I, FromCheckMD);
    for (AllocaInst *Local : Info.StaticAllocas)
      setFlag(*Local, CalleeLocalMD);
  }
}

} // namespace lanewise::ripple
