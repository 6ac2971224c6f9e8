#include "autovec/nests/Commit.h"

#include "autovec/LoopID.h"
#include "autovec/nests/Checks.h"
#include "autovec/nests/Rows.h"
#include "block/ir/Access.h"
#include "pssa/Copy.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include <deque>
#include <functional>

using namespace llvm;

namespace lanewise::autovec {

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
  Committer(LoopPlan &Plan, const Analyses &With, const Target &Machine)
      : Plan(Plan), Facts(*Plan.Facts), L(Facts.L), With(With),
        Machine(Machine), B(L.getHeader()->getContext()) {}

  void computeInvariants();
  void adoptCounters();
  void closeLoop();
  void insertStages();

private:
  /// The next iteration, and the carried values.
  using State = SmallVector<Value *, 4>;

  MDNode *mostly() const {
    return MDBuilder(B.getContext()).createBranchWeights(7, 1);
  }
  Value *pin(Value *V);
  Value *stepsToAlign(Value *First);
  BasicBlock *createBlock() {
    return BasicBlock::Create(B.getContext(), "", L.getHeader()->getParent(),
                              L.getHeader());
  }
  State emitIf(Value *Condition, const State &Before,
               function_ref<State()> Then);
  State initialState();
  State runScalars(const State &Before, Value *Steps, MDNode *ID, bool Counted);
  State warmUp(State Entering);
  State splice(Stage &Code, const State &Before);
  State runStep(LoopPlan::Step &Step, const State &Before);
  State start(const State &Initial);
  State runSteps(State Now);
  bool canFinish() const;
  Value *startOf(const Induction &Counter, Value *Iteration);
  void finishIfDone(const State &After);
  void comeBack(BasicBlock *Again, const State &Entering, const State &After);

  LoopPlan &Plan;
  const LoopFacts &Facts;
  Loop &L;
  const Analyses &With;
  const Target &Machine;
  IRBuilder<> B;

  BasicBlock *Preheader = nullptr;
  BasicBlock *Latch = nullptr;
  std::optional<RowVersions> Rows;
  /// For a loop that runs through.
  BasicBlock *Exit = nullptr;
  DenseMap<const SCEV *, Value *> Invariants;
  DenseMap<Value *, Value *> LiveIns;
  Value *BackEdges = nullptr;
  Value *Allowed = nullptr;
  /// The iterations that stages may run.
  Value *Limit = nullptr;
  unsigned MinIterations = UINT_MAX;
  /// Whether they may run the last one too.
  bool Finishes = false;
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
  Preheader = preheaderOf(L, With);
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
      if (L.isLoopInvariant(V))
        LiveIns[V] = pin(V);
    MinIterations = std::min(MinIterations, Min);
  }

  // With an early exit, the bound may be one that is never looked at.
  BackEdges = Facts.BackEdges ? Invariant(Facts.BackEdges)
                              : B.getInt64(MaxVectorIterations);
  if (!Facts.RunsThrough && !isa<ConstantInt>(BackEdges))
    BackEdges = B.CreateFreeze(BackEdges);
  unsigned Most = With.Evolution.getSmallConstantMaxTripCount(&L);
  Limit = Facts.RunsThrough && Most != 0 && Most <= MaxVectorIterations
              ? BackEdges
              : B.CreateBinaryIntrinsic(Intrinsic::umin, BackEdges,
                                        B.getInt64(MaxVectorIterations - 1));
  unsigned Widest = Plan.Steps.front().Code->Width;
  if (Plan.IsForShortRows) {
    Rows.emplace(Facts, MinIterations, (2 * Widest) - 1, With);
    Limit = BackEdges;
    Allowed = Rows->hasChecks() ? B.getTrue() : nullptr;
  } else {
    Allowed = checkAllRows(Facts, Widest, With);
  }
  for (const Access *A : Facts.Unchanging)
    LiveIns[A->Inst] =
        pin(loadAhead(*A, Facts, /*RowsAreChecked=*/Allowed != nullptr, With));
  if (!Allowed)
    Allowed = CheckEmitter(B, Facts, Invariant)
                  .allowsLoop(B.CreateNUWAdd(Limit, B.getInt64(1)), Widest);
  for (const LoopPlan::Step &Step : Plan.Steps)
    for (Function *Callee : Step.Code->WeakCallees)
      Allowed = B.CreateAnd(Allowed, B.CreateIsNotNull(Callee));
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
  if (Rows)
    formLCSSA(*L.getParentLoop(), With.Dominators, &With.Loops, nullptr);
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
         none_of(Facts.Where.Accesses, std::mem_fn(&Access::Kept)) &&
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

/// Runs a copy of the loop, with the metadata \p ID, for \p Steps iterations.
/// Unless it is \p Counted, the loop's own bound is known to be further on.
Committer::State Committer::runScalars(const State &Before, Value *Steps,
                                       MDNode *ID, bool Counted) {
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

  for (BasicBlock *Block : Facts.Order)
    if (!Counted && L.isLoopExiting(Block) && !Facts.EarlyExits.contains(Block))
      cast<BranchInst>(cast<BasicBlock>(CopyOf(Block))->getTerminator())
          ->setCondition(
              B.getInt1(L.contains(Block->getTerminator()->getSuccessor(0))));

  auto StartAt = [&](Instruction *Phi, Value *First) {
    cast<PHINode>(CopyOf(Phi))->setIncomingValueForBlock(Preheader, First);
  };
  for (const Induction &Counter : Facts.Carried.Inductions)
    StartAt(Counter.Phi, startOf(Counter, Before.front()));
  for (auto [R, Value] : zip(Facts.Carried.Carried, drop_begin(Before)))
    if (!R.isInMemory())
      StartAt(R.Current, Value);
  BasicBlock *From = B.GetInsertBlock();
  Blocks.front()->replacePhiUsesWith(Preheader, From);
  B.CreateBr(Blocks.front());

  auto *End = cast<BasicBlock>(CopyOf(Latch));
  End->getTerminator()->setMetadata(LLVMContext::MD_loop, ID);
  B.SetInsertPoint(createBlock());
  End = leaveAfter(Steps, From, Blocks.front(), End, B.GetInsertBlock());
  State After = Before;
  After.front() = B.CreateNUWAdd(Before.front(), Steps);
  for (auto [R, Value] : zip(Facts.Carried.Carried, drop_begin(After)))
    if (!R.isInMemory())
      Value = cast<PHINode>(CopyOf(R.Current))->getIncomingValueForBlock(End);
  return After;
}

Committer::State Committer::warmUp(State Entering) {
  // Unrolling saves too little of a longer one.
  constexpr size_t ShortBody = 16;
  size_t Size = 0;
  for (const BasicBlock *Block : Facts.Order)
    Size += Block->size();
  LLVMContext &Context = B.getContext();
  if (Plan.WarmUp > 1)
    Entering = runScalars(Entering, B.getInt64(Plan.WarmUp),
                          makeSettledLoopID(Context, Size <= ShortBody
                                                         ? Unrolling::Eightfold
                                                         : Unrolling::Never),
                          /*Counted=*/false);
  if (Plan.WarmUp > 1 && (Facts.Scanned.empty() || Facts.StartsMidBlock))
    return Entering;
  Value *One = B.getInt64(1);
  Value *Aligning = stepsToAlign(B.CreateNUWAdd(Entering.front(), One));
  return runScalars(Entering, B.CreateNUWAdd(One, Aligning),
                    makeSettledLoopID(Context), /*Counted=*/true);
}

Committer::State Committer::splice(Stage &Code, const State &Before) {
  B.CreateBr(&Code.Scratch->getEntryBlock());
  State After = Code.splice(
      L.getHeader()->getIterator(), *L.getHeader()->getParent(), B,
      {.Before = Before,
       .End = Limit,
       .LiveIn = [&](Value *V) { return LiveIns.at(V); },
       .Invariant = [&](const SCEV *S) { return Invariants.at(S); }});
  if (Facts.StartsMidBlock)
    After.front() =
        B.CreateBinaryIntrinsic(Intrinsic::smax, After.front(), Before.front());
  return After;
}

Committer::State Committer::runStep(LoopPlan::Step &Step, const State &Before) {
  Stage &Code = *Step.Code;
  Value *Left = B.CreateSub(Limit, Before.front());
  Value *Runs = B.CreateICmpSGE(Left, B.getInt64(Step.MinIterations));
  if (Code.Is == Stage::Form::Block)
    Runs = B.CreateIsNotNull(B.CreateAnd(Limit, Code.Width));
  if (Code.isMasked())
    Runs = B.CreateAnd(Runs, B.CreateICmpSLE(Left, B.getInt64(Code.Width)));
  if (Facts.alternates())
    Runs = B.CreateAnd(Runs, B.CreateIsNull(stepsToAlign(Before.front())));
  auto Run = [&] { return splice(Code, Before); };
  return emitIf(Runs, Before, [&] {
    return Code.RaisesInIdleLanes
               ? emitIf(Machine.floatTrapsAreOff(B), Before, Run)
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
  // The stages for short rows leave nothing over.
  B.CreateCondBr(Rows ? Allowed : B.CreateICmpUGT(After.front(), BackEdges),
                 Exit, Unfinished, Plan.IsRow ? mostly() : nullptr);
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

/// Returns the state for the first stage, and then the limit for all of them.
Committer::State Committer::start(const State &Initial) {
  State Ready = Plan.WarmUp == 0 ? Initial : warmUp(Initial);
  Ready.push_back(B.CreateSelect(
      Allowed, B.CreateNUWAdd(Limit, B.getInt64(Finishes)), B.getInt64(0)));
  return Ready;
}

Committer::State Committer::runSteps(State Now) {
  for (LoopPlan::Step &Step : Plan.Steps) {
    Now = runStep(Step, Now);
    // Put like this, it is the same in every row.
    if (Rows)
      Now.front() = B.CreateAnd(Limit, -uint64_t{Step.Code->Width});
    else if (Finishes && Plan.IsRow && &Step != &Plan.Steps.back())
      finishIfDone(Now);
  }
  if (Finishes)
    finishIfDone(Now);
  return Now;
}

void Committer::insertStages() {
  Finishes = canFinish();
  if (Rows) {
    Rows->split();
    for (const Loop *Own : {&L, L.getParentLoop()})
      Own->setLoopID(makeSettledLoopID(B.getContext(), Unrolling::Never));
  } else if (Plan.ReplacesLLVM) {
    // A check within one array may well fail, and leave it all the work.
    bool MayDoAll = any_of(Facts.Memory.Checks, [&](const OverlapCheck &Check) {
      return Facts.Memory.Groups[Check.First].Members.front()->Object ==
             Facts.Memory.Groups[Check.Second].Members.front()->Object;
    });
    L.setLoopID(makeSettledLoopID(
        B.getContext(), MayDoAll ? Unrolling::Free : Unrolling::IfCounted));
  }
  Preheader->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Preheader);
  State Initial = initialState();
  Value *IsLong = B.CreateICmpUGE(
      BackEdges, B.getInt64(uint64_t{Plan.WarmUp} + MinIterations - Finishes));

  State Entering, After;
  BasicBlock *Again = nullptr;
  auto RunAll = [&] {
    State Ready = start(Initial);
    Limit = Ready.pop_back_val();
    return runSteps(Ready);
  };
  if (Rows) {
    After = RunAll();
  } else if (!Facts.alternates()) {
    // A short run costs this one branch.
    After = emitIf(IsLong, Initial, RunAll);
    // It is laid out to fall through, since a long run does not feel a jump.
    if (!Preheader->getParent()->hasProfileData())
      Preheader->getTerminator()->setMetadata(
          LLVMContext::MD_prof,
          Plan.IsRow ? mostly()
                     : MDBuilder(B.getContext()).createBranchWeights(2, 3));
  } else {
    // The loop comes back to the stages, so no way to it may go round them.
    State Idle = Initial;
    Idle.push_back(B.getInt64(0));
    Entering = emitIf(IsLong, Idle, [&] { return start(Initial); });
    Limit = Entering.pop_back_val();
    BasicBlock *From = B.GetInsertBlock();
    B.CreateBr(Again = createBlock());
    B.SetInsertPoint(Again);
    for (Value *&First : Entering) {
      PHINode *Phi = B.CreatePHI(First->getType(), 2);
      Phi->addIncoming(std::exchange(First, Phi), From);
    }
    After = runSteps(Entering);
  }

  for (const Induction &Counter : Facts.Carried.Inductions)
    Counter.Phi->setIncomingValueForBlock(Preheader,
                                          startOf(Counter, After.front()));
  for (auto [R, Current] : zip(Facts.Carried.Carried, drop_begin(After)))
    if (!R.isInMemory())
      cast<PHINode>(R.Current)->setIncomingValueForBlock(Preheader, Current);
  L.getHeader()->replacePhiUsesWith(Preheader, B.GetInsertBlock());
  if (Again)
    comeBack(Again, Entering, After);
  B.CreateBr(L.getHeader());
}

} // namespace

void commitPlans(MutableArrayRef<LoopPlan> Plans, const Analyses &With,
                 const Target &Machine, bool Verify) {
  for (LoopPlan &Plan : Plans) {
    // The first stage speaks for the loop, and the rest only finish it.
    Reporter Remarks(*Plan.Facts->L.getHeader()->getParent(), AutomaticRemarks);
    for (LoopPlan::Step &Step : Plan.Steps)
      vectorizeStage(*Step.Code, Machine, std::exchange(Remarks, {}), Verify);
    for (LoopPlan::Step &Step : drop_begin(Plan.Steps))
      for (Instruction &I : instructions(*Step.Code->Scratch))
        if (block::Access::of(I))
          block::markSpare(cast<CallInst>(I));
  }
  insertStages(Plans, With, Machine);
}

void insertStages(MutableArrayRef<LoopPlan> Plans, const Analyses &With,
                  const Target &Machine) {
  std::deque<Committer> Loops;
  for (LoopPlan &Plan : Plans)
    Loops.emplace_back(Plan, With, Machine).computeInvariants();
  for (Committer &Next : Loops) {
    Next.adoptCounters();
    Next.closeLoop();
  }
  for (Committer &Next : Loops)
    Next.insertStages();
}

} // namespace lanewise::autovec
