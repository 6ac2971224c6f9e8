#include "support/Marks.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/IPO/FunctionAttrs.h"

using namespace llvm;

namespace lanewise {

static constexpr StringLiteral VectorizedAttr = "lanewise.vectorized";
static constexpr StringLiteral VersionAttr = "lanewise.version";

static bool isMark(const Instruction &I) {
  using namespace PatternMatch;
  return match(&I, m_Intrinsic<Intrinsic::sideeffect>());
}

static void removeMarks(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isMark(I))
      I.eraseFromParent();
}

void markVectorized(Function &F) {
  F.addFnAttr(VectorizedAttr);
  // One at the entry is in the way of no loop.
  removeMarks(F);
  IRBuilder<> B(F.getContext());
  B.SetInsertPointPastAllocas(&F);
  B.CreateIntrinsic(Intrinsic::sideeffect, {});
}

bool isVectorized(const Function &F) {
  return F.hasFnAttribute(VectorizedAttr) ||
         (Intrinsic::getDeclarationIfExists(F.getParent(),
                                            Intrinsic::sideeffect) &&
          any_of(instructions(F), isMark));
}

void markLengthVersion(Function &F, unsigned Bits) {
  F.addFnAttr(VersionAttr, std::to_string(Bits));
}

unsigned lengthOfVersion(const Function &F) {
  return F.getFnAttributeAsParsedInteger(VersionAttr);
}

PreservedAnalyses RenewMarkPass::run(Function &F, FunctionAnalysisManager &AM) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  // LLVM would take the call for an effect, and so not merge calls of F.
  removeMarks(F);
  if (F.hasExactDefinition() && !F.hasOptNone())
    F.setMemoryEffects(
        F.getMemoryEffects() &
        computeFunctionBodyMemoryAccess(F, AM.getResult<AAManager>(F)));
  markVectorized(F);
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace lanewise
