/// \file
/// Finds the code that cannot be converted, without changing any.

#include "pssa/Obstacles.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::pssa {

static bool isToken(const Value *V) { return V->getType()->isTokenTy(); }

/// Why \p I must stay in its block; empty if it need not.
static StringRef whyPinned(const Instruction &I) {
  if (isa<IndirectBrInst>(I))
    return "a computed goto";
  if (isa<CallBrInst>(I))
    return "an asm goto";
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (Call->hasFnAttr(Attribute::ReturnsTwice) ||
        Call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp)
      return "a call that returns twice, such as setjmp";
  // No phi can carry a token.
  if (isToken(&I) || any_of(I.operand_values(), isToken))
    return I.getFunction()->isPresplitCoroutine()
               ? "a coroutine"
               : "an operation that is tied to its place by a token";
  return {};
}

std::optional<Refusal> findObstacle(const BasicBlock &Block) {
  for (const Instruction &I : Block)
    if (StringRef Reason = whyPinned(I); !Reason.empty())
      return Refusal{&I, Reason.str()};
  if (Block.hasAddressTaken())
    return Refusal{&*Block.getFirstNonPHIIt(), "a label for a computed goto"};
  return std::nullopt;
}

std::optional<Refusal> findFunctionWideObstacle(const Function &F) {
  const Instruction *Start = &F.front().front();
  if (F.hasFnAttribute(Attribute::Naked))
    return Refusal{Start, "a naked function"};
  if (F.size() > MaxBlocks)
    return Refusal{Start, formatv("more than {0} basic blocks", MaxBlocks)};
  for (const BasicBlock &Block : F)
    if (Block.isEHPad() && !Block.isLandingPad())
      return Refusal{&*Block.getFirstNonPHIIt(), "funclet exception handling"};

  CycleInfo Cycles;
  Cycles.compute(const_cast<Function &>(F));
  for (const BasicBlock &Block : F)
    if (Cycles.getCycleDepth(&Block) > MaxLoopDepth)
      return Refusal{Block.getTerminator(),
                     formatv("loops nested more than {0} deep", MaxLoopDepth)};
  return std::nullopt;
}

std::optional<Refusal> findObstacle(const Function &F) {
  if (std::optional<Refusal> Found = findFunctionWideObstacle(F))
    return Found;
  for (const BasicBlock &Block : F)
    if (std::optional<Refusal> Found = findObstacle(Block))
      return Found;
  return std::nullopt;
}

} // namespace lanewise::pssa
