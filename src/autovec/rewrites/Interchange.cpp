/// \file
/// Turns a loop that updates a whole row over and over inside out, so that each
/// element stays in a register until it is done:
///
///     for (k...)                           for (j...)
///       for (j...)                    =>     for (k...)
///         c[j] += a[k] * b[k][j];              c[j] += a[k] * b[k][j];

#include "analysis/Profile.h"
#include "autovec/nests/Analyze.h"
#include "autovec/nests/Stage.h"
#include "autovec/rewrites/Steps.h"
#include "support/Loops.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// The two innermost loops of \p L, if the outer does nothing else.
Loop *pairIn(Loop &L) {
  for (Loop *Outer : L.getLoopsInPreorder()) {
    if (Outer->getSubLoops().size() != 1 ||
        !Outer->getSubLoops()[0]->isInnermost())
      continue;
    const Loop &Inner = *Outer->getSubLoops()[0];
    if (all_of(Outer->blocks(), [&](const BasicBlock *Block) {
          return Inner.contains(Block) ||
                 none_of(*Block, std::mem_fn(&Instruction::mayHaveSideEffects));
        }))
      return Outer;
  }
  return nullptr;
}

/// Whether each iteration of the outer loop stores to the same elements, one in
/// each iteration of the inner loop.
bool isRowUpdate(const Access &A) {
  return A.Is == Access::Kind::Exact && !A.Choice && A.Form.Stride->isZero() &&
         A.Form.Terms.size() == 1 &&
         std::abs(constantStride(
                      {.Base = A.Form.Base, .Stride = A.Form.Terms[0].Stride})
                      .value_or(0)) >= A.High;
}

class Interchanger {
public:
  Interchanger(Loop &Outer, const Analyses &With)
      : Outer(Outer), Inner(*Outer.getSubLoops().front()), With(With),
        SE(With.Evolution), Facts(Outer) {}

  /// Unless the nest is \p Prepared, its guards and its overlaps are yet to go.
  bool isLegal(bool Prepared);
  void run();

private:
  bool hasShape(bool Prepared);

  Loop &Outer;
  Loop &Inner;
  const Analyses &With;
  ScalarEvolution &SE;
  LoopFacts Facts;
};

bool Interchanger::hasShape(bool Prepared) {
  const SCEV *Steps = SE.getBackedgeTakenCount(&Inner);
  auto IsEven = [&](PHINode &Phi) {
    const auto *Even = SE.isSCEVable(Phi.getType())
                           ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi))
                           : nullptr;
    return Even && Even->getLoop()->getHeader() == Phi.getParent() &&
           SE.isLoopInvariant(Even->getStepRecurrence(SE), &Outer) &&
           isComputableAhead(Even->getStepRecurrence(SE), Outer, SE);
  };
  return !describeLoop(Facts, With) && Facts.RunsThrough &&
         Facts.QuickCalls.empty() && Facts.Own.Locals.empty() &&
         Facts.ScopesHold && !hasResults(Outer) && leavesOnlyAtLatch(Inner) &&
         isa<BranchInst>(Inner.getLoopLatch()->getTerminator()) &&
         !isa<SCEVCouldNotCompute>(Steps) &&
         SE.isLoopInvariant(Steps, &Outer) &&
         isComputableAhead(Steps, Outer, SE) &&
         all_of(Outer.getHeader()->phis(), IsEven) &&
         all_of(Inner.getHeader()->phis(), IsEven) &&
         all_of(Outer.blocks(), [&](BasicBlock *Block) {
           return Inner.contains(Block) || Block == Outer.getLoopLatch() ||
                  Block->getSingleSuccessor() ||
                  (!Prepared && Outer.isLoopInvariant(
                                    Block->getTerminator()->getOperand(0)));
         });
}

/// Then the iterations of the inner loop have nothing to do with each other.
bool Interchanger::isLegal(bool Prepared) {
  if (!hasShape(Prepared))
    return false;
  ArrayRef<Access> All = Facts.Where.Accesses;
  return any_of(All, std::mem_fn(&Access::writes)) &&
         all_of(All, [&](const Access &Store) {
           return !Store.writes() ||
                  (isRowUpdate(Store) && all_of(All, [&](const Access &Other) {
                     if (Other.Object == Store.Object)
                       return Other.Is == Access::Kind::Exact &&
                              Other.Form == Store.Form &&
                              Other.High == Store.High;
                     return !Prepared || !mayAlias(Store, Other, Outer, With);
                   }));
         });
}

void Interchanger::run() {
  Instruction *Ahead = Outer.getLoopPreheader()->getTerminator();
  SCEVExpander Expander(SE, "", /*PreserveLCSSA=*/false);
  IRBuilder<> B(Ahead);
  auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, S->getType(), Ahead);
  };
  struct Counter {
    PHINode *Phi;
    Value *Step;
  };
  std::array Loops{&Outer, &Inner};
  double OuterTrips = tripsOf(Outer, With, /*EndsSoon=*/false).Count;
  expectTrips(Outer, tripsOf(Inner, With, /*EndsSoon=*/false).Count);
  expectTrips(Inner, OuterTrips);
  std::array<SmallVector<Counter, 2>, 2> Counters;
  std::array<Value *, 2> BackEdges{};
  for (auto [L, Own, Count] : zip_equal(Loops, Counters, BackEdges)) {
    Count = B.CreateZExt(Expand(SE.getBackedgeTakenCount(L)), B.getInt64Ty());
    for (PHINode &Phi : L->getHeader()->phis())
      Own.push_back(
          {.Phi = &Phi,
           .Step =
               Expand(cast<SCEVAddRecExpr>(SE.getSCEV(&Phi))->getOperand(1))});
  }
  // Each loop gets a new counter, which goes as far as the other loop did.
  std::array<Value *, 2> Iterations{};
  for (unsigned Index : {0, 1}) {
    Loop &L = *Loops[Index];
    B.SetInsertPoint(L.getHeader()->begin());
    PHINode *Count = B.CreatePHI(B.getInt64Ty(), 2);
    auto *Jump = cast<BranchInst>(L.getLoopLatch()->getTerminator());
    B.SetInsertPoint(Jump);
    Count->addIncoming(B.getInt64(0), L.getLoopPreheader());
    Count->addIncoming(B.CreateAdd(Count, B.getInt64(1)), L.getLoopLatch());
    Jump->setCondition(B.CreateICmp(
        L.contains(Jump->getSuccessor(0)) ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
        Count, BackEdges[1 - Index]));
    Iterations[1 - Index] = Count;
  }
  // What led up to the inner loop now starts each of its iterations.
  BasicBlock::iterator Body = Inner.getHeader()->getFirstInsertionPt();
  B.SetInsertPoint(Body);
  auto Restate = [&](unsigned Index) {
    for (const Counter &Own : Counters[Index]) {
      Value *Start =
          Own.Phi->getIncomingValueForBlock(Loops[Index]->getLoopPreheader());
      Own.Phi->replaceAllUsesWith(
          advance(B, Start, Own.Step, Iterations[Index]));
      Own.Phi->eraseFromParent();
    }
  };
  Restate(0);
  for (BasicBlock *Block = Outer.getHeader(); Block != Inner.getHeader();
       Block = Block->getSingleSuccessor()) {
    if (Block != Outer.getHeader())
      FoldSingleEntryPHINodes(Block);
    Inner.getHeader()->splice(Body, Block, Block->getFirstNonPHIIt(),
                              Block->getTerminator()->getIterator());
  }
  Restate(1);
  // What follows it only stepped the old counters.
  for (BasicBlock *Block : Outer.blocks())
    for (Instruction &I : *Block)
      if (!Inner.contains(Block))
        for (Use &Operand : I.operands())
          if (auto *Moved = dyn_cast<Instruction>(Operand);
              Moved && Inner.contains(Moved))
            Operand.set(PoisonValue::get(Moved->getType()));
  // A promise about the old iterations says nothing of the new.
  for (Loop *L : Loops)
    dropPromise(*L);
}

} // namespace

bool updatesRowInPlace(Loop &L, const Analyses &With) {
  Loop *Outer = pairIn(L);
  return Outer && Outer->getLoopDepth() <= L.getLoopDepth() + 1 &&
         Interchanger(*Outer, With).isLegal(/*Prepared=*/false);
}

bool interchange(Site &Here) {
  Loop &Outer = *pairIn(Here.loop());
  Interchanger Own(Outer, Here.with());
  if (!Outer.isLoopSimplifyForm() ||
      !Outer.getSubLoops().front()->isLoopSimplifyForm() ||
      !Own.isLegal(/*Prepared=*/true))
    return false;
  Own.run();
  return true;
}

} // namespace lanewise::autovec
