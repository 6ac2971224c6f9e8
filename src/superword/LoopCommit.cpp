#include "superword/LoopCommit.h"

#include "pssa/Copy.h"
#include "simd/FloatTraps.h"
#include "superword/LoopChecks.h"
#include "superword/LoopID.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include <deque>
#include <functional>

using namespace llvm;

namespace lanewise::superword {

namespace {

/// Makes a loop that is entered from \p Entry go to \p Then in place of its
/// back edge number \p Steps. Returns the block that does, which is its new
/// latch.
BasicBlock *leaveAfter(Value *Steps, BasicBlock *Entry, BasicBlock *Header,
                       BasicBlock *Latch, BasicBlock *Then) {
  BasicBlock *Counting = BasicBlock::Create(
      Header->getContext(), "", Header->getParent(), Latch->getNextNode());
  IRBuilder<> At(Header, Header->begin());
  PHINode *Left = At.CreatePHI(At.getInt64Ty(), 2);
  At.SetInsertPoint(Counting);
  Value *Fewer = At.CreateSub(Left, At.getInt64(1));
  Instruction *BackEdge = Latch->getTerminator();
  At.CreateCondBr(At.CreateIsNull(Fewer), Then, Header)
      ->copyMetadata(*BackEdge, LLVMContext::MD_loop);
  BackEdge->setMetadata(LLVMContext::MD_loop, nullptr);
  BackEdge->replaceSuccessorWith(Header, Counting);
  for (PHINode &Phi : drop_begin(Header->phis())) {
    Value *Next = Phi.getIncomingValueForBlock(Latch);
    Phi.removeIncomingValueIf(
        [&](unsigned Index) { return Phi.getIncomingBlock(Index) == Latch; });
    Phi.addIncoming(Next, Counting);
  }
  Left->addIncoming(Steps, Entry);
  Left->addIncoming(Fewer, Counting);
  return Counting;
}

/// The steps run for all loops in turn, since the last ends the analyses that
/// the others need.
class Committer {
public:
  Committer(LoopPlan &Plan, const Analyses &With)
      : Plan(Plan), Facts(*Plan.Facts), L(Facts.L), With(With),
        B(L.getHeader()->getContext()) {}

  void computeInvariants();
  void adoptCounters();
  void closeLoop();
  void insertStages();

private:
  /// The next iteration, and the carried values.
  using State = SmallVector<Value *, 4>;

  Value *pin(Value *V);
  Value *stepsToAlign(Value *First);
  BasicBlock *createBlock() {
    return BasicBlock::Create(B.getContext(), "", L.getHeader()->getParent(),
                              L.getHeader());
  }
  State emitIf(Value *Condition, const State &Before,
               function_ref<State()> Then);
  State initialState();
  void warmUp(State &Entering);
  State splice(Stage &Code, const State &Before);
  State runStep(LoopPlan::Step &Step, const State &Before);
  bool canFinish() const;
  Value *startOf(const Induction &Counter, Value *Iteration);
  void finishIfDone(const State &After);
  void comeBack(BasicBlock *Again, const State &Entering, const State &After);

  LoopPlan &Plan;
  const LoopFacts &Facts;
  Loop &L;
  const Analyses &With;
  IRBuilder<> B;

  BasicBlock *Preheader = nullptr;
  BasicBlock *Latch = nullptr;
  /// For a loop that runs through.
  BasicBlock *Exit = nullptr;
  DenseMap<const SCEV *, Value *> Invariants;
  DenseMap<Value *, Value *> LiveIns;
  Value *BackEdges = nullptr;
  Value *Allowed = nullptr;
  /// The iterations that stages may run.
  Value *Limit = nullptr;
  unsigned MinIterations = UINT_MAX;
};

/// A use in the preheader, which closeLoop keeps right if \p V is the result of
/// another vectorized loop.
Value *Committer::pin(Value *V) {
  return isa<Instruction>(V) ? B.Insert(new BitCastInst(V, V->getType())) : V;
}

/// The iterations from \p First on that scalar code must run before a stage.
Value *Committer::stepsToAlign(Value *First) {
  if (Facts.Scanned.empty() || Facts.StartsMidBlock)
    return B.getInt64(0);
  auto Invariant = [&](const SCEV *S) { return Invariants.at(S); };
  return CheckEmitter(B, Facts, Invariant)
      .stepsToAlign(*Facts.Scanned.front(), First,
                    Plan.Steps.front().Code->Width);
}

void Committer::computeInvariants() {
  Preheader = L.getLoopPreheader();
  if (!Preheader)
    Preheader = InsertPreheaderForLoop(&L, &With.Dominators, &With.Loops,
                                       nullptr, false);
  B.SetInsertPoint(Preheader->getTerminator());
  B.SetCurrentDebugLocation(L.getStartLoc());
  SCEVExpander Expander(With.Evolution, "", /*PreserveLCSSA=*/false);
  auto Invariant = [&](const SCEV *S) {
    Value *&Known = Invariants[S];
    if (!Known)
      Known = pin(Expander.expandCodeFor(S, S->getType(), B.GetInsertPoint()));
    return Known;
  };
  for (const Induction &Counter : Facts.Carried.Inductions)
    Invariant(Counter.Step);
  for (const auto &[Code, Min] : Plan.Steps) {
    for (const SCEV *S : make_first_range(Code->Invariants))
      Invariant(S);
    for (Value *V : make_first_range(Code->LiveIns))
      LiveIns[V] = pin(V);
    MinIterations = std::min(MinIterations, Min);
  }

  // With an early exit, the bound may be one that is never looked at.
  BackEdges = Facts.BackEdges ? Invariant(Facts.BackEdges)
                              : B.getInt64(MaxVectorIterations);
  if (!Facts.RunsThrough && !isa<ConstantInt>(BackEdges))
    BackEdges = B.CreateFreeze(BackEdges);
  Limit = B.CreateBinaryIntrinsic(Intrinsic::umin, BackEdges,
                                  B.getInt64(MaxVectorIterations - 1));
  Allowed = CheckEmitter(B, Facts, Invariant)
                .allowsLoop(B.CreateNUWAdd(Limit, B.getInt64(1)),
                            Plan.Steps.front().Code->Width);
}

/// To compute where this loop ended, a later one may have added a count of its
/// iterations, which has to resume after the stages like any induction.
void Committer::adoptCounters() {
  Recurrences &Known = Plan.Facts->Carried;
  for (PHINode &Phi : L.getHeader()->phis()) {
    if (is_contained(map_range(Known.Inductions, std::mem_fn(&Induction::Phi)),
                     &Phi) ||
        is_contained(
            map_range(Known.Carried, std::mem_fn(&Recurrence::Current)), &Phi))
      continue;
    const SCEV *One = With.Evolution.getOne(Phi.getType());
    Invariants[One] = ConstantInt::get(Phi.getType(), 1);
    Known.Inductions.push_back({.Phi = &Phi, .Step = One});
  }
}

void Committer::closeLoop() {
  Latch = L.getLoopLatch();
  if (!Facts.RunsThrough && Plan.WarmUp == 0)
    return;
  formDedicatedExitBlocks(&L, &With.Dominators, &With.Loops, nullptr, false);
  formLCSSARecursively(L, With.Dominators, &With.Loops, nullptr);
  if (Facts.RunsThrough)
    Exit = L.getUniqueExitBlock();
}

/// Whether the stages know all that the loop leaves behind. If not, its last
/// iteration has to run as it is.
bool Committer::canFinish() const {
  auto IsKnown = [&](const PHINode &Result) {
    Value *V = Result.getIncomingValue(0);
    return L.isLoopInvariant(V) ||
           any_of(Facts.Carried.Carried,
                  [&](const Recurrence &R) { return R.Next == V; }) ||
           any_of(Facts.Carried.Inductions, [&](const Induction &Counter) {
             return Counter.Phi->getIncomingValueForBlock(Latch) == V;
           });
  };
  return Exit && Facts.Carried.Overwritten.empty() &&
         all_of(Exit->phis(), IsKnown);
}

Committer::State Committer::emitIf(Value *Condition, const State &Before,
                                   function_ref<State()> Then) {
  BasicBlock *Fork = B.GetInsertBlock();
  BasicBlock *Taken = createBlock();
  B.SetInsertPoint(Taken);
  State After = Then();
  BasicBlock *From = B.GetInsertBlock();
  BasicBlock *Join = createBlock();
  B.CreateBr(Join);
  B.SetInsertPoint(Fork);
  B.CreateCondBr(Condition, Taken, Join);
  B.SetInsertPoint(Join);
  for (auto [Old, New] : zip_equal(Before, After)) {
    PHINode *Merged = B.CreatePHI(New->getType(), 2);
    Merged->addIncoming(Old, Fork);
    Merged->addIncoming(New, From);
    New = Merged;
  }
  return After;
}

Committer::State Committer::initialState() {
  State Entering{B.getInt64(0)};
  for (const Recurrence &R : Facts.Carried.Carried)
    Entering.push_back(
        R.isInMemory()
            ? PoisonValue::get(R.Current->getType())
            : cast<PHINode>(R.Current)->getIncomingValueForBlock(Preheader));
  return Entering;
}

/// Runs a copy of the loop, and advances \p Entering past its iterations.
void Committer::warmUp(State &Entering) {
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks =
      pssa::copyBlocks(Facts.Order, *Latch->getParent(), L.getHeader(), Copies);
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(Blocks, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, Blocks, B.getContext(), "");
  auto CopyOf = [&](Value *V) -> Value * {
    Value *Copy = Copies.lookup(V);
    return Copy ? Copy : V;
  };

  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *After : Exits)
    for (PHINode &Result : After->phis())
      for (unsigned Index : seq(Result.getNumIncomingValues()))
        if (BasicBlock *From = Result.getIncomingBlock(Index); L.contains(From))
          Result.addIncoming(CopyOf(Result.getIncomingValue(Index)),
                             cast<BasicBlock>(CopyOf(From)));

  auto *End = cast<BasicBlock>(CopyOf(Latch));
  End->getTerminator()->setMetadata(LLVMContext::MD_loop,
                                    makeSettledLoopID(B.getContext()));
  Value *Fewest = B.getInt64(Plan.WarmUp);
  Entering.front() = B.CreateNUWAdd(Fewest, stepsToAlign(Fewest));
  B.CreateBr(Blocks.front());
  B.SetInsertPoint(createBlock());
  End = leaveAfter(Entering.front(), Preheader, Blocks.front(), End,
                   B.GetInsertBlock());
  for (auto [R, Value] : zip(Facts.Carried.Carried, drop_begin(Entering)))
    if (!R.isInMemory())
      Value = cast<PHINode>(CopyOf(R.Current))->getIncomingValueForBlock(End);
}

Committer::State Committer::splice(Stage &Code, const State &Before) {
  auto Bind = [](CallInst *Input, Value *V) {
    Input->replaceAllUsesWith(V);
    Input->eraseFromParent();
  };
  Function &F = *L.getHeader()->getParent();
  BasicBlock &Entry = Code.Scratch->getEntryBlock();
  F.splice(L.getHeader()->getIterator(), Code.Scratch.get());
  for (Instruction &I : make_early_inc_range(Entry))
    if (isa<AllocaInst>(I))
      I.moveBefore(F.getEntryBlock().begin());
  Bind(Code.First, Before.front());
  Bind(Code.End, Limit);
  for (auto [Input, Initial] : zip(Code.Initial, drop_begin(Before)))
    if (Input)
      Bind(Input, Initial);
  for (auto [V, Input] : Code.LiveIns)
    Bind(Input, LiveIns.at(V));
  for (auto [S, Input] : Code.Invariants)
    Bind(Input, Invariants.at(S));

  B.CreateBr(&Entry);
  State After(Code.Results->args());
  B.SetInsertPoint(Code.Results->getParent());
  B.GetInsertBlock()->getTerminator()->eraseFromParent();
  Code.Results->eraseFromParent();
  if (Facts.StartsMidBlock)
    After.front() =
        B.CreateBinaryIntrinsic(Intrinsic::smax, After.front(), Before.front());
  return After;
}

Committer::State Committer::runStep(LoopPlan::Step &Step, const State &Before) {
  Stage &Code = *Step.Code;
  Value *Left = B.CreateSub(Limit, Before.front());
  Value *Runs = B.CreateICmpSGE(Left, B.getInt64(Step.MinIterations));
  if (Code.Masked)
    Runs = B.CreateAnd(Runs, B.CreateICmpSLE(Left, B.getInt64(Code.Width)));
  if (Facts.alternates())
    Runs = B.CreateAnd(Runs, B.CreateIsNull(stepsToAlign(Before.front())));
  auto Run = [&] { return splice(Code, Before); };
  return emitIf(Runs, Before, [&] {
    return Code.RaisesInIdleLanes
               ? emitIf(simd::floatTrapsAreOff(B), Before, Run)
               : Run();
  });
}

Value *Committer::startOf(const Induction &Counter, Value *Iteration) {
  return advance(B, Counter.Phi->getIncomingValueForBlock(Preheader),
                 Invariants.at(Counter.Step), Iteration);
}

void Committer::finishIfDone(const State &After) {
  for (PHINode &Result : Exit->phis()) {
    Value *Last = Result.getIncomingValue(0);
    Value *Known = Last;
    for (auto [R, Final] : zip(Facts.Carried.Carried, drop_begin(After)))
      if (R.Next == Last)
        Known = Final;
    for (const Induction &Counter : Facts.Carried.Inductions)
      if (Counter.Phi->getIncomingValueForBlock(Latch) == Last)
        Known = startOf(Counter, After.front());
    Result.addIncoming(Known, B.GetInsertBlock());
  }
  BasicBlock *Unfinished = createBlock();
  B.CreateCondBr(B.CreateICmpUGT(After.front(), BackEdges), Exit, Unfinished);
  B.SetInsertPoint(Unfinished);
}

/// Makes the original loop go to \p Again, whose phis are \p Entering, once it
/// is past what made the stages pause.
void Committer::comeBack(BasicBlock *Again, const State &Entering,
                         const State &After) {
  Value *Steps =
      B.getInt64(L.isInnermost() ? Plan.Steps.front().Code->Width : 1);
  // With too little left for a stage, it runs to its end. That is a true count
  // and no stand-in for "never", since LLVM bounds the addresses of inner loops
  // by it.
  Value *Left = B.CreateSub(Limit, B.CreateAdd(After.front(), Steps));
  Value *ToEnd =
      B.CreateNUWAdd(B.CreateBinaryIntrinsic(
                         Intrinsic::umin, B.CreateSub(BackEdges, After.front()),
                         B.getInt64(MaxVectorIterations)),
                     B.getInt64(1));
  Steps = B.CreateSelect(B.CreateICmpSGE(Left, B.getInt64(MinIterations)),
                         Steps, ToEnd);
  Value *Resumed = B.CreateAdd(After.front(), Steps);

  BasicBlock *Counting =
      leaveAfter(Steps, B.GetInsertBlock(), L.getHeader(), Latch, Again);
  State Next = Entering;
  Next.front() = Resumed;
  for (auto [R, Value] : zip(Facts.Carried.Carried, drop_begin(Next)))
    if (auto *Phi = dyn_cast<PHINode>(R.Current))
      Value = Phi->getIncomingValueForBlock(Counting);
  for (auto [Phi, Value] : zip(Entering, Next))
    cast<PHINode>(Phi)->addIncoming(Value, Counting);
}

void Committer::insertStages() {
  bool Finishes = canFinish();
  Preheader->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Preheader);
  State Entering = initialState();
  if (Plan.WarmUp != 0)
    warmUp(Entering);
  if (Finishes)
    Limit = B.CreateNUWAdd(Limit, B.getInt64(1));
  // Behind a branch, the checks sink out of the way of short runs.
  Limit = emitIf(B.CreateICmpUGE(
                     Limit, B.getInt64(uint64_t{Plan.WarmUp} + MinIterations)),
                 {B.getInt64(0)},
                 [&] {
                   return State{B.CreateSelect(Allowed, Limit, B.getInt64(0))};
                 })
              .front();

  BasicBlock *From = B.GetInsertBlock();
  BasicBlock *Again = createBlock();
  B.CreateBr(Again);
  B.SetInsertPoint(Again);
  for (Value *&Initial : Entering) {
    PHINode *Phi = B.CreatePHI(Initial->getType(), 2);
    Phi->addIncoming(std::exchange(Initial, Phi), From);
  }

  State After = Entering;
  for (LoopPlan::Step &Step : Plan.Steps)
    After = runStep(Step, After);
  if (Finishes)
    finishIfDone(After);

  for (const Induction &Counter : Facts.Carried.Inductions)
    Counter.Phi->setIncomingValueForBlock(Preheader,
                                          startOf(Counter, After.front()));
  for (auto [R, Current] : zip(Facts.Carried.Carried, drop_begin(After)))
    if (!R.isInMemory())
      cast<PHINode>(R.Current)->setIncomingValueForBlock(Preheader, Current);
  L.getHeader()->replacePhiUsesWith(Preheader, B.GetInsertBlock());
  if (Facts.alternates())
    comeBack(Again, Entering, After);
  B.CreateBr(L.getHeader());
}

} // namespace

void commitPlans(MutableArrayRef<LoopPlan> Plans, const Analyses &With,
                 const simd::Target &Machine, bool Verify) {
  std::deque<Committer> Loops;
  for (LoopPlan &Plan : Plans) {
    // The first stage speaks for the loop, and the rest only finish it.
    simd::Reporter Remarks(*Plan.Facts->L.getHeader()->getParent(), PassName);
    for (LoopPlan::Step &Step : Plan.Steps)
      vectorizeStage(*Step.Code, Machine, std::exchange(Remarks, {}), Verify);
    Loops.emplace_back(Plan, With).computeInvariants();
  }
  for (Committer &Next : Loops) {
    Next.adoptCounters();
    Next.closeLoop();
  }
  for (Committer &Next : Loops)
    Next.insertStages();
}

} // namespace lanewise::superword
