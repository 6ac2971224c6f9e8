/// \file
/// libstdc++ unrolls `std::find` and its kin by hand:
///
///     for (; n > 0; --n, p += 4) {
///       if (p[0] == x) return p;             for (i = 0; i < 4 * n; ++i)
///       ...                             =>     if (p[i] == x)
///       if (p[3] == x) return p + 3;             return p + i;
///     }

#include "analysis/Instructions.h"
#include "analysis/Profile.h"
#include "autovec/nests/Stage.h"
#include "autovec/rewrites/Alike.h"
#include "autovec/rewrites/Steps.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

class UnrolledSearch {
public:
  UnrolledSearch(Loop &L, const Analyses &With, bool IsTrial)
      : L(L), SE(With.Evolution), IsTrial(IsTrial) {}

  bool analyze();
  bool reroll();

private:
  /// Where a test leads when it leaves the loop, and from which block.
  struct Way {
    BasicBlock *From, *To;
  };
  bool findTests();
  Way wayOut(BasicBlock *Test, unsigned Index) const;
  bool leavesAlike(Way First, Way Later, unsigned Copy) const;
  bool isCopy(unsigned Copy, unsigned Tests);
  const SCEV *inLoop(Value *V) const;
  const SCEVConstant *shareOf(const SCEV *Step) const;

  Loop &L;
  ScalarEvolution &SE;
  bool IsTrial;
  /// The blocks before the latch, in order.
  SmallVector<BasicBlock *> Chain;
  unsigned Copies = 0;
};

bool UnrolledSearch::findTests() {
  for (BasicBlock *Block = L.getHeader(); Block != L.getLoopLatch();) {
    SmallPtrSet<BasicBlock *, 2> Onward;
    for (BasicBlock *To : successors(Block))
      if (L.contains(To))
        Onward.insert(To);
    if (Onward.size() != 1 || !L.isLoopExiting(Block) ||
        !isa<BranchInst, SwitchInst>(Block->getTerminator()))
      return false;
    Chain.push_back(std::exchange(Block, *Onward.begin()));
  }
  return true;
}

/// It goes past a block that only computes the position.
UnrolledSearch::Way UnrolledSearch::wayOut(BasicBlock *Test,
                                           unsigned Index) const {
  Way Out{.From = Test, .To = Test->getTerminator()->getSuccessor(Index)};
  while (Out.To->getUniquePredecessor() && Out.To->getSingleSuccessor() &&
         none_of(*Out.To, std::mem_fn(&Instruction::mayReadOrWriteMemory)) &&
         none_of(*Out.To, std::mem_fn(&Instruction::mayHaveSideEffects)))
    Out = {.From = Out.To, .To = Out.To->getSingleSuccessor()};
  return Out;
}

/// \p V in terms of the iteration that has left.
const SCEV *UnrolledSearch::inLoop(Value *V) const {
  const SCEV *Own = SE.getSCEV(V);
  ValueToSCEVMapTy Inside;
  SCEVExprContains(Own, [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    auto *Result = Leaf ? dyn_cast<PHINode>(Leaf->getValue()) : nullptr;
    if (Value *Only = Result ? Result->hasConstantValue() : nullptr)
      Inside[Result] = SE.getSCEV(Only);
    return false;
  });
  return SCEVParameterRewriter::rewrite(Own, SE, Inside);
}

/// What one copy has of \p Step, or null if it is no whole number.
const SCEVConstant *UnrolledSearch::shareOf(const SCEV *Step) const {
  const auto *Known = dyn_cast<SCEVConstant>(Step);
  return Known && Known->getAPInt().srem(Copies) == 0
             ? cast<SCEVConstant>(
                   SE.getConstant(Known->getAPInt().sdiv(Copies)))
             : nullptr;
}

bool UnrolledSearch::leavesAlike(Way First, Way Later, unsigned Copy) const {
  return First.To == Later.To && all_of(First.To->phis(), [&](PHINode &Result) {
           Value *Early = Result.getIncomingValueForBlock(First.From);
           Value *Late = Result.getIncomingValueForBlock(Later.From);
           if (!SE.isSCEVable(Result.getType()))
             return isa<Constant>(Early) && Early == Late;
           const auto *Moving = dyn_cast<SCEVAddRecExpr>(inLoop(Early));
           if (!Moving || Moving->getLoop() != &L)
             return Early == Late && SE.isLoopInvariant(inLoop(Early), &L);
           const SCEVConstant *Share = shareOf(Moving->getStepRecurrence(SE));
           return Share &&
                  inLoop(Late) ==
                      SE.getAddExpr(Moving,
                                    SE.getConstant(Share->getAPInt() * Copy));
         });
}

/// Whether \p Copy, of so many \p Tests, does with its elements what the first
/// does.
bool UnrolledSearch::isCopy(unsigned Copy, unsigned Tests) {
  Alike Same(SE, Copy);
  for (unsigned Index : seq(Tests)) {
    BasicBlock *First = Chain[Index];
    BasicBlock *Later = Chain[(Copy * Tests) + Index];
    Instruction *Early = First->getTerminator();
    Instruction *Late = Later->getTerminator();
    if (Early->getOpcode() != Late->getOpcode() ||
        Early->getNumSuccessors() != Late->getNumSuccessors() ||
        !Same(Early->getOperand(0), Late->getOperand(0)))
      return false;
    if (auto *Switch = dyn_cast<SwitchInst>(Early);
        Switch && !all_of_zip(Switch->cases(), cast<SwitchInst>(Late)->cases(),
                              [](auto X, auto Y) {
                                return X.getCaseValue() == Y.getCaseValue();
                              }))
      return false;
    for (unsigned To : seq(Early->getNumSuccessors())) {
      bool Stays = L.contains(Early->getSuccessor(To));
      if (Stays != L.contains(Late->getSuccessor(To)) ||
          (!Stays && !IsTrial &&
           !leavesAlike(wayOut(First, To), wayOut(Later, To), Copy)))
        return false;
    }
  }
  // Each array has to be gone through element by element.
  return all_of(Same.Shared, [&](Value *V) { return L.isLoopInvariant(V); }) &&
         all_of(make_first_range(Same.Matched), [&](Instruction *I) {
           const auto *Address =
               isa<LoadInst>(I)
                   ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(I->getOperand(0)))
                   : nullptr;
           const SCEVConstant *Share =
               Address && Address->getLoop() == &L
                   ? shareOf(Address->getStepRecurrence(SE))
                   : nullptr;
           return !isa<LoadInst>(I) ||
                  (Share &&
                   Share->getAPInt() ==
                       I->getDataLayout().getTypeStoreSize(I->getType()));
         });
}

bool UnrolledSearch::analyze() {
  if (!L.isInnermost() || L.getNumBlocks() < 3 || !findTests() ||
      Chain.size() + 1 != L.getNumBlocks())
    return false;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (I.mayHaveSideEffects() && !isHint(I))
        return false;
  const SCEV *BackEdges = SE.getExitCount(&L, L.getLoopLatch());
  if (isa<SCEVCouldNotCompute>(BackEdges) ||
      !isa<BranchInst>(L.getLoopLatch()->getTerminator()) ||
      !isComputableAhead(BackEdges, L, SE) ||
      !all_of(L.getHeader()->phis(), [&](PHINode &Phi) {
        const auto *Even = SE.isSCEVable(Phi.getType())
                               ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi))
                               : nullptr;
        return Even && Even->getLoop() == &L &&
               isa<SCEVConstant>(Even->getStepRecurrence(SE));
      }))
    return false;
  for (Copies = Chain.size(); Copies > 1; --Copies)
    if (Chain.size() % Copies == 0 &&
        all_of(seq(1U, Copies), [&](unsigned Copy) {
          return isCopy(Copy, Chain.size() / Copies);
        }))
      return true;
  return false;
}

bool UnrolledSearch::reroll() {
  BasicBlock *Latch = L.getLoopLatch();
  BasicBlock *Preheader = L.getLoopPreheader();
  auto *Jump = cast<BranchInst>(Latch->getTerminator());
  BasicBlock *End = Jump->getSuccessor(L.contains(Jump->getSuccessor(0)));
  const SCEV *BackEdges = SE.getExitCount(&L, Latch);

  // All that is needed of the old counters is written in terms of a new one.
  SmallVector<std::pair<Use *, const SCEV *>> AtEnd;
  for (PHINode &Result : End->phis()) {
    Use &Last = Result.getOperandUse(Result.getBasicBlockIndex(Latch));
    if (L.isLoopInvariant(Last))
      continue;
    const auto *Even = SE.isSCEVable(Last->getType())
                           ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Last))
                           : nullptr;
    if (!Even || !Even->isAffine() || Even->getLoop() != &L)
      return false;
    AtEnd.emplace_back(&Last, Even->evaluateAtIteration(BackEdges, SE));
  }
  unsigned Tests = Chain.size() / Copies;
  SmallVector<std::pair<Use *, const SCEVAddRecExpr *>> Moving;
  auto Note = [&](Use &U) {
    const auto *Even = dyn_cast<SCEVAddRecExpr>(inLoop(U));
    if (Even && Even->getLoop() == &L)
      Moving.emplace_back(&U, Even);
  };
  SetVector<std::pair<BasicBlock *, BasicBlock *>> Ways;
  for (BasicBlock *Block : ArrayRef(Chain).take_front(Tests)) {
    for (Instruction &I : *Block)
      if (isa<LoadInst>(I))
        Note(I.getOperandUse(0));
    for (auto [Index, To] : enumerate(successors(Block)))
      if (!L.contains(To))
        Ways.insert({wayOut(Block, Index).From, wayOut(Block, Index).To});
  }
  for (auto [From, To] : Ways)
    for (PHINode &Result : To->phis())
      for (Use &Incoming : Result.incoming_values())
        if (Result.getIncomingBlock(Incoming) == From &&
            SE.isSCEVable(Result.getType()))
          Note(Incoming);
  if (!all_of(make_second_range(Moving), [&](const SCEVAddRecExpr *Even) {
        return shareOf(Even->getStepRecurrence(SE)) &&
               isComputableAhead(Even->getStart(), L, SE);
      }))
    return false;

  SCEVExpander Expander(SE, "", /*PreserveLCSSA=*/false);
  auto Ahead = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, S->getType(), Preheader->getTerminator());
  };
  IRBuilder<> B(Preheader->getTerminator());
  Value *Count =
      B.CreateMul(B.CreateAdd(B.CreateZExt(Ahead(BackEdges), B.getInt64Ty()),
                              B.getInt64(1)),
                  B.getInt64(Copies));
  for (auto [Last, Final] : AtEnd)
    Last->set(Ahead(Final));
  SmallVector<Value *> Starts;
  for (const SCEVAddRecExpr *Even : make_second_range(Moving))
    Starts.push_back(Ahead(Even->getStart()));
  B.SetInsertPoint(L.getHeader()->begin());
  PHINode *Counter = B.CreatePHI(B.getInt64Ty(), 2);
  B.SetInsertPoint(L.getHeader()->getFirstInsertionPt());
  for (auto [Own, Start] : zip_equal(Moving, Starts))
    Own.first->set(advance(
        B, Start, shareOf(Own.second->getStepRecurrence(SE))->getValue(),
        Counter));
  B.SetInsertPoint(Jump);
  Value *Next = B.CreateNUWAdd(Counter, B.getInt64(1));
  Counter->addIncoming(B.getInt64(0), Preheader);
  Counter->addIncoming(Next, Latch);
  Jump->setCondition(B.CreateICmp(
      Jump->getSuccessor(0) == End ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE, Next,
      Count));
  for (BasicBlock *Block : drop_begin(Chain, Tests)) {
    BasicBlock *Onward = *find_if(
        successors(Block), [&](BasicBlock *To) { return L.contains(To); });
    for (BasicBlock *To : successors(Block))
      if (To != Onward)
        To->removePredecessor(Block, /*KeepOneInputPHIs=*/true);
    ReplaceInstWithInst(Block->getTerminator(), BranchInst::Create(Onward));
  }
  // The old counters now run on past their arrays, which hints may speak of.
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : make_early_inc_range(*Block))
      if (isHint(I))
        I.eraseFromParent();
  expectMoreTrips(L, Copies);
  EliminateUnreachableBlocks(*Latch->getParent());
  return true;
}

} // namespace

bool isUnrolledSearch(Loop &L, const Analyses &With) {
  return UnrolledSearch(L, With, /*IsTrial=*/false).analyze();
}

bool rerollSearch(Site &Here) {
  UnrolledSearch Search(Here.loop(), Here.with(), Here.IsTrial);
  return Search.analyze() && Search.reroll();
}

} // namespace lanewise::autovec
