#include "autovec/rewrites/Site.h"

#include "autovec/LoopID.h"
#include "pssa/Copy.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::autovec {

static constexpr const char *RecipeMD = "lanewise.recipe";

Site::Site(BasicBlock &Header, const Target &Machine,
           FunctionAnalysisManager &AM, bool IsTrial)
    : Machine(Machine), IsTrial(IsTrial), Header(&Header), AM(AM) {
  refresh();
}

Site::~Site() {
  if (!Undecided)
    return;
  // A rewrite that has not been finished never runs.
  Undecided->replaceAllUsesWith(Undecided->getOperand(0));
  Undecided->eraseFromParent();
}

void Site::refresh() {
  Function &F = *Header->getParent();
  With.reset();
  AM.invalidate(F, PreservedAnalyses::none());
  With.emplace(F, AM);
  Loop *Outermost = loop().getOutermostLoop();
  simplifyLoop(Outermost, &With->Dominators, &With->Loops, nullptr, nullptr,
               nullptr, /*PreserveLCSSA=*/false);
  formLCSSARecursively(*loop().getOutermostLoop(), With->Dominators,
                       &With->Loops, nullptr);
}

Loop &Site::makeFallback() {
  BasicBlock *Fork = loop().getLoopPreheader();
  BasicBlock *Copy = nullptr;
  BasicBlock *Entry = nullptr;
  {
    ValueToValueMapTy Copies;
    Entry = pssa::copyLoop(loop(), *Fork, Copies).front();
    Copy = cast<BasicBlock>(Copies[Header]);
  }
  Undecided = new FreezeInst(ConstantInt::getFalse(Fork->getContext()), "",
                             Fork->getTerminator()->getIterator());
  Choice = BranchInst::Create(Fork->getSingleSuccessor(), Entry, Undecided);
  ReplaceInstWithInst(Fork->getTerminator(), Choice);
  refresh();
  Loop &Fallback = *With->Loops.getLoopFor(Copy);
  markFallback(Fallback);
  return Fallback;
}

Value *Site::expand(const SCEV *S) const {
  return SCEVExpander(With->Evolution, "", /*PreserveLCSSA=*/false)
      .expandCodeFor(S, S->getType(), checkpoint()->getIterator());
}

Value *Site::check(const LoopFacts &Facts,
                   function_ref<Value *(CheckEmitter &, Value *)> More) const {
  IRBuilder<> B(checkpoint());
  Value *BackEdges = B.CreateFreeze(expand(Facts.BackEdges));
  Value *Count = B.CreateAdd(BackEdges, B.getInt64(1));
  CheckEmitter Checks(B, Facts, [this](const SCEV *S) { return expand(S); });
  Value *Holds = B.CreateICmpULT(BackEdges, B.getInt64(MaxVectorIterations));
  if (More)
    Holds = B.CreateAnd(Holds, More(Checks, Count));
  return B.CreateAnd(Holds, Checks.allowsLoop(Count, MaxIterations));
}

void Site::require(Value *Holds) {
  BasicBlock *Fork = Choice->getParent();
  Otherwise = checkpoint()->getSuccessor(1);
  ReplaceInstWithInst(checkpoint(),
                      BranchInst::Create(checkpoint()->getSuccessor(0)));
  requireAfter(*Fork, Holds);
}

void Site::requireAfter(BasicBlock &Earlier, Value *Holds) const {
  branchOnEach(Earlier, Holds, *Otherwise);
}

unsigned recipeOf(const Loop &L) {
  return isFallback(L) ? 0
                       : getOptionalIntLoopAttribute(&L, RecipeMD).value_or(0);
}

void setRecipe(Loop &L, unsigned Number) {
  addStringMetadataToLoop(&L, RecipeMD, Number);
}

bool hasResults(const Loop &L) {
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return any_of(I.users(), [&](const User *U) {
        return !L.contains(cast<Instruction>(U));
      });
    });
  });
}

} // namespace lanewise::autovec
