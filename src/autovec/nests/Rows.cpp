#include "autovec/nests/Rows.h"

#include "analysis/Instructions.h"
#include "autovec/nests/Checks.h"
#include "pssa/Copy.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise::autovec {

BasicBlock *preheaderOf(Loop &L, const Analyses &With) {
  BasicBlock *Own = L.getLoopPreheader();
  return Own ? Own
             : InsertPreheaderForLoop(&L, &With.Dominators, &With.Loops,
                                      nullptr, false);
}

/// Whether \p Row is sure to run, and nothing else in the loop around it
/// stores.
static bool isAllThatRowsDo(const Loop &Row, const Analyses &With) {
  const Loop &Rows = *Row.getParentLoop();
  return all_of(Rows.blocks(), [&](BasicBlock *Block) {
    return Row.contains(Block) ||
           (With.Loops.getLoopFor(Block) == &Rows &&
            (!Rows.isLoopExiting(Block) ||
             With.Dominators.dominates(Row.getHeader(), Block)) &&
            none_of(*Block, [](const Instruction &I) {
              return I.mayHaveSideEffects() && !isHint(I);
            }));
  });
}

Value *loadAhead(const Access &Load, const LoopFacts &Row, bool RowsAreChecked,
                 const Analyses &With) {
  Loop *Over = &Row.L;
  if (Loop *Rows = Over->getParentLoop();
      RowsAreChecked && isAllThatRowsDo(Row.L, With) &&
      isComputableAhead(Load.Form.Base, *Rows, With.Evolution) &&
      With.Evolution.isLoopInvariant(Load.Form.Base, Rows))
    Over = Rows;
  BasicBlock::iterator Place =
      preheaderOf(*Over, With)->getTerminator()->getIterator();
  Instruction *Early = Load.Inst->clone();
  Early->dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_tbaa});
  Early->setOperand(
      0, SCEVExpander(With.Evolution, "", /*PreserveLCSSA=*/false)
             .expandCodeFor(Load.Form.Base, Load.Form.Base->getType(), Place));
  Early->insertBefore(Place);
  return Early;
}

Value *checkAllRows(const LoopFacts &Row, unsigned Width,
                    const Analyses &With) {
  Loop *Rows = Row.L.getParentLoop();
  if (!Rows || !Row.L.isInnermost() || !Row.RunsThrough || Row.mayStop() ||
      Row.alternates() ||
      (Row.Memory.Checks.empty() && Row.Unchanging.empty()) ||
      !Rows->getLoopPredecessor() ||
      !isa<BranchInst>(Rows->getLoopPredecessor()->getTerminator()) ||
      !With.Evolution.isLoopInvariant(Row.BackEdges, Rows) ||
      !isComputableAhead(Row.BackEdges, *Rows, With.Evolution))
    return nullptr;
  IRBuilder<> B(preheaderOf(*Rows, With)->getTerminator());
  SCEVExpander Expander(With.Evolution, "", /*PreserveLCSSA=*/false);
  auto Invariant = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, S->getType(), B.GetInsertPoint());
  };
  Value *BackEdges = B.CreateBinaryIntrinsic(
      Intrinsic::umin, B.CreateFreeze(Invariant(Row.BackEdges)),
      B.getInt64(MaxVectorIterations));
  return CheckEmitter(B, Row, Invariant)
      .allowsRows(B.getTrue(), BackEdges, Width, With);
}

RowVersions::RowVersions(const LoopFacts &Row, unsigned Fewest, unsigned Most,
                         const Analyses &With)
    : Rows(*Row.L.getParentLoop()), Preheader(preheaderOf(Rows, With)) {
  IRBuilder<> B(Preheader->getTerminator());
  B.SetCurrentDebugLocation(Row.L.getStartLoc());
  SCEVExpander Expander(With.Evolution, "", /*PreserveLCSSA=*/false);
  auto Invariant = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, S->getType(), B.GetInsertPoint());
  };
  // The nest may have no row at all, and then any count.
  Value *BackEdges = B.CreateFreeze(Invariant(Row.BackEdges));
  Value *Surplus = B.CreateSub(BackEdges, B.getInt64(Fewest - 1));
  Value *IsShort =
      B.CreateAnd(B.CreateICmpULE(Surplus, B.getInt64(Most - Fewest)),
                  B.CreateIsNull(B.CreateAnd(Surplus, Fewest - 1)));
  Test = CheckEmitter(B, Row, Invariant)
             .allowsRows(IsShort, BackEdges, (Most + 1) / 2, With);
  HasChecks = Test != nullptr;
  if (!HasChecks)
    Test = IsShort;
}

void RowVersions::split() {
  ValueToValueMapTy Copies;
  branchOnEach(*Preheader, Test,
               *pssa::copyLoop(Rows, *Preheader, Copies).front());
}

} // namespace lanewise::autovec
