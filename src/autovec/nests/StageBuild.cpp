/// \file
/// Copies a loop into a stage:
///
///     entry:   inputs
///     head:    if no block may run, go to exit
///     top:     the inductions of iteration base + lane
///              the body, with no exits and with addresses from their forms
///     bottom:  base += width; go to head
///     exit:    results

#include "autovec/nests/StageExits.h"

#include "autovec/LoopID.h"
#include "autovec/nests/QuickCalls.h"
#include "autovec/nests/StageLocals.h"
#include "autovec/nests/StageTurns.h"
#include "pssa/DeadCode.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

class StageBuilder {
public:
  StageBuilder(Stage &Copy, const Analyses &With)
      : Copy(Copy), Facts(Copy.Facts), L(Facts.L), With(With),
        B(L.getHeader()->getContext()) {}

  void build();

private:
  void createFrame();
  void copyBody();
  void countInnerLoops();
  Value *pointerFor(const SCEV *Address);
  Value *addressOf(const Linear &Form);
  Value *selectorOf(Value *Choice, unsigned &Options);
  void rewriteOptions(Instruction &Copied, ArrayRef<Access> Options);
  Value *streamPosition(const Access &A, Value *Cursor);
  void rewriteAccesses(const CarriedLanes &Carried);
  void reloadPrevious();
  Value *cloneWith(Value *V, const Value *Old, Value *New);
  SmallVector<Value *> rewriteRecurrences(CarriedLanes &Carried);

  Value *copyOf(Value *V) {
    if (Copies.count(V))
      return Copies[V];
    return Facts.Own.holds(V) ? pointerFor(With.Evolution.getSCEV(V))
                              : Copy.liveIn(V);
  }
  Instruction *copyOf(const Instruction *I) {
    return cast<Instruction>(Copies[I]);
  }
  BasicBlock *copyOf(const BasicBlock *Block) {
    return cast<BasicBlock>(Copies[Block]);
  }

  Stage &Copy;
  const LoopFacts &Facts;
  const Loop &L;
  const Analyses &With;
  IRBuilder<> B;
  StageBlocks Blocks{};
  ValueToValueMapTy Copies;
  AllocaInst *BaseVar = nullptr;
  /// The first iteration of the block.
  Value *Base = nullptr;
  Value *Lane = nullptr;

  DenseMap<const Loop *, PHINode *> InnerCounts;
  DenseMap<const Value *, Value *> Reloads;
  /// For each local that is private to an iteration, the one for a lane.
  DenseMap<const Value *, AllocaInst *> Locals;
};

void StageBuilder::createFrame() {
  Function &F = *L.getHeader()->getParent();
  Copy.Scratch.reset(Function::Create(FunctionType::get(B.getVoidTy(), false),
                                      Function::PrivateLinkage,
                                      "lanewise_stage", F.getParent()));
  copyTarget(F, *Copy.Scratch);
  for (BasicBlock **Block :
       {&Blocks.Entry, &Blocks.Head, &Blocks.Top, &Blocks.Bottom, &Blocks.Exit})
    *Block = BasicBlock::Create(B.getContext(), "", Copy.Scratch.get());
  B.SetCurrentDebugLocation(L.getStartLoc());
  B.SetInsertPoint(Blocks.Entry);
  Copy.First = Copy.createInput(B.getInt64Ty());
  Copy.End = Copy.createInput(B.getInt64Ty());
  Lane = Copy.mark(B, {.Is = Marker::Kind::Lane}, B.getInt64Ty());
  BaseVar = Copy.createVariable(B.getInt64Ty());
  for (AllocaInst *Local : Facts.Own.Locals)
    Locals[Local] = cast<AllocaInst>(B.Insert(Local->clone()));
  Value *Start = Copy.First;
  if (Facts.StartsMidBlock)
    Start = B.CreateSub(Start, Copy.checks(B).stepsFromAligned(
                                   *Facts.Scanned.front(), Start, Copy.Width));
  B.CreateStore(Start, BaseVar);
  B.CreateBr(Blocks.Head);

  B.SetInsertPoint(Blocks.Head);
  Base = B.CreateLoad(B.getInt64Ty(), BaseVar);
  Value *Count =
      Copy.isMasked() ? B.CreateSub(Copy.End, Base) : B.getInt64(Copy.Width);
  Value *Runs = Copy.checks(B).allowsBlock(Base, Count);
  if (Copy.isLoop())
    Runs = B.CreateAnd(B.CreateICmpSLE(Base, B.CreateNSWSub(Copy.End, Count)),
                       Runs);

  if (Copy.isMasked()) {
    BasicBlock *Mask =
        BasicBlock::Create(B.getContext(), "", Copy.Scratch.get(), Blocks.Top);
    B.CreateCondBr(Runs, Mask, Blocks.Exit);
    B.SetInsertPoint(Mask);
    B.CreateStore(Copy.End, BaseVar);
    Runs = B.CreateICmpULT(Lane, Count);
  }
  if (Runs == B.getTrue())
    B.CreateBr(Blocks.Top);
  else
    B.CreateCondBr(Runs, Blocks.Top, Blocks.Exit);

  B.SetInsertPoint(Blocks.Bottom);
  // A stage that starts in mid-block may have a negative base.
  if (!Copy.isMasked())
    B.CreateStore(B.CreateAdd(Base, Count, "", /*HasNUW=*/!Facts.StartsMidBlock,
                              /*HasNSW=*/true),
                  BaseVar);
  if (!Copy.isLoop()) {
    B.CreateBr(Blocks.Exit);
  } else {
    // Unrolled, the tests of a last match are hoisted and their masks spilled.
    bool FindsLast = any_of(Facts.Carried.Carried, [](const Recurrence &R) {
      return R.Is == Recurrence::Kind::Last;
    });
    B.CreateBr(Blocks.Head)
        ->setMetadata(LLVMContext::MD_loop,
                      makeSettledLoopID(B.getContext(),
                                        FindsLast ? Unrolling::Never
                                                  : Unrolling::IfCounted));
  }
  B.SetInsertPoint(Blocks.Exit);
  B.CreateRetVoid();
}

void StageBuilder::copyBody() {
  for (BasicBlock *Block : Facts.Order) {
    BasicBlock *New = CloneBasicBlock(Block, Copies, "", nullptr, nullptr,
                                      /*MapAtoms=*/false);
    New->insertInto(Copy.Scratch.get(), Blocks.Bottom);
    Copies[Block] = New;
  }
  B.SetInsertPoint(Blocks.Top);
  B.CreateBr(copyOf(L.getHeader()));
  for (BasicBlock *Block : Facts.Order)
    for (Instruction &Original : *Block) {
      Instruction *I = copyOf(&Original);
      I->dropDbgRecords();
      I->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      if (!Facts.ScopesHold) {
        I->setMetadata(LLVMContext::MD_alias_scope, nullptr);
        I->setMetadata(LLVMContext::MD_noalias, nullptr);
      }
      // The header's phis get their values later.
      if (Block == L.getHeader() && isa<PHINode>(I)) {
        cast<PHINode>(I)->removeIncomingValueIf([](unsigned) { return true; },
                                                /*DeletePHIIfEmpty=*/false);
        continue;
      }
      for (Use &Operand : I->operands())
        Operand.set(copyOf(Operand.get()));
      if (auto *Phi = dyn_cast<PHINode>(I))
        for (unsigned Index : seq(Phi->getNumIncomingValues()))
          Phi->setIncomingBlock(Index, copyOf(Phi->getIncomingBlock(Index)));
      Copy.Originals[I] = &Original;
    }
  Instruction *BackEdge = copyOf(L.getLoopLatch())->getTerminator();
  BackEdge->replaceSuccessorWith(copyOf(L.getHeader()), Blocks.Bottom);
  BackEdge->setMetadata(LLVMContext::MD_loop, nullptr);
}

/// Gives each inner loop a counter that the lanes share. Where all lanes go
/// round equally often, it also decides when they leave.
void StageBuilder::countInnerLoops() {
  ScalarEvolution &SE = With.Evolution;
  for (const Loop *Inner : loopsInside(L)) {
    BasicBlock *Header = copyOf(Inner->getHeader());
    B.SetInsertPoint(Header->begin());
    PHINode *Count = InnerCounts[Inner] = B.CreatePHI(B.getInt64Ty(), 2);
    B.SetInsertPoint(Header->getFirstInsertionPt());
    Value *Next = B.CreateAdd(Count, B.getInt64(1));
    SmallPtrSet<BasicBlock *, 2> Latches;
    for (BasicBlock *From : predecessors(Inner->getHeader()))
      if (Inner->contains(From))
        Latches.insert(copyOf(From));
    for (BasicBlock *From : predecessors(Header))
      Count->addIncoming(Latches.contains(From) ? Next : B.getInt64(0), From);

    // LLVM would make a vector of two counters that are alike.
    for (PHINode &Own : Inner->getHeader()->phis())
      if (Own.getType() == Count->getType() &&
          SE.getSCEV(&Own) == SE.getAddRecExpr(SE.getZero(Own.getType()),
                                               SE.getOne(Own.getType()), Inner,
                                               SCEV::FlagAnyWrap))
        copyOf(&Own)->replaceAllUsesWith(Count);

    BasicBlock *Exiting = Inner->getExitingBlock();
    const SCEV *BackEdges = SE.getBackedgeTakenCount(Inner);
    if (!Exiting || !isa<BranchInst>(Exiting->getTerminator()) ||
        isa<SCEVCouldNotCompute>(BackEdges) ||
        !SE.isLoopInvariant(BackEdges, &L) ||
        !isComputableAhead(BackEdges, L, SE))
      continue;
    auto *Branch = cast<BranchInst>(copyOf(Exiting)->getTerminator());
    B.SetInsertPoint(Branch);
    bool Stays = Inner->contains(Exiting->getTerminator()->getSuccessor(0));
    Branch->setCondition(
        B.CreateICmp(Stays ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, Count,
                     B.CreateZExt(Copy.invariant(BackEdges), B.getInt64Ty())));
  }
}

/// For an \p Address that the loop does not change.
Value *StageBuilder::pointerFor(const SCEV *Address) {
  ScalarEvolution &SE = With.Evolution;
  const auto *Object = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
  AllocaInst *Own = Object ? Locals.lookup(Object->getValue()) : nullptr;
  return Own ? IRBuilder<>(Own->getNextNode())
                   .CreatePtrAdd(Own,
                                 Copy.invariant(SE.removePointerBase(Address)))
             : Copy.invariant(Address);
}

Value *StageBuilder::addressOf(const Linear &Form) {
  // Neighbours share a base, so that later passes see how far apart they are.
  ScalarEvolution &SE = With.Evolution;
  int64_t Offset = constantPart(Form.Base);
  Value *Address = pointerFor(SE.getMinusSCEV(
      Form.Base, SE.getConstant(Form.Stride->getType(), Offset, true)));
  auto Step = [&](const SCEV *Stride, Value *Count) {
    if (!Stride->isZero())
      Address = B.CreatePtrAdd(
          Address, B.CreateMul(Count, B.CreateSExt(Copy.invariant(Stride),
                                                   B.getInt64Ty())));
  };
  Step(Form.Stride, Base);
  for (const Linear::Term &T : Form.Terms)
    Step(T.Stride, InnerCounts[T.Inner]);
  if (Offset != 0)
    Address = B.CreatePtrAdd(Address, B.getInt64(Offset));
  Step(Form.Stride, Lane);
  return Address;
}

/// Which option \p Choice has taken, numbered on from \p Options.
Value *StageBuilder::selectorOf(Value *Choice, unsigned &Options) {
  SmallVector<Value *, 4> Nested = optionsOf(Choice, L, With.Loops);
  unsigned First = Options;
  if (Nested.empty())
    return B.getInt32(Options++);
  auto Selectors = map_to_vector(
      Nested, [&](Value *Option) { return selectorOf(Option, Options); });
  Instruction *Copied = copyOf(cast<Instruction>(Choice));
  IRBuilder<> At(Copied);
  if (isa<SelectInst>(Choice))
    return At.CreateSelect(Copied->getOperand(0), Selectors[0], Selectors[1]);
  if (auto *Table = dyn_cast<LoadInst>(Choice)) {
    Value *Index =
        copyOf(cast<Instruction>(Table->getPointerOperand())->getOperand(1));
    return At.CreateAdd(At.CreateSExtOrTrunc(Index, B.getInt32Ty()),
                        B.getInt32(First));
  }
  auto *Merge = cast<PHINode>(Copied);
  PHINode *Selector =
      At.CreatePHI(B.getInt32Ty(), Merge->getNumIncomingValues());
  for (auto [Incoming, From] : zip(Merge->operand_values(), Merge->blocks())) {
    const auto *Option =
        find_if(Nested, [&](Value *V) { return copyOf(V) == Incoming; });
    Selector->addIncoming(Selectors[Option - Nested.begin()], From);
  }
  return Selector;
}

/// One access to a chosen address becomes a guarded access to each option.
void StageBuilder::rewriteOptions(Instruction &Copied,
                                  ArrayRef<Access> Options) {
  unsigned Count = 0;
  Value *Selector = selectorOf(Options.front().Choice, Count);
  AllocaInst *Result =
      isa<LoadInst>(Copied) ? Copy.createVariable(Copied.getType()) : nullptr;
  B.SetInsertPoint(&Copied);
  if (Result)
    B.CreateStore(PoisonValue::get(Copied.getType()), Result);
  for (auto [Number, Option] : enumerate(Options)) {
    B.SetInsertPoint(&Copied);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateICmpEQ(Selector, B.getInt32(Number)), &Copied, false));
    Instruction *Guarded = Copied.clone();
    Guarded->setOperand(isa<StoreInst>(Copied), addressOf(Option.Form));
    Copy.Originals[B.Insert(Guarded)] = Option.Inst;
    if (Result)
      B.CreateStore(Guarded, Result);
  }
  B.SetInsertPoint(&Copied);
  if (Result)
    Copied.replaceAllUsesWith(B.CreateLoad(Copied.getType(), Result));
  Copied.eraseFromParent();
}

/// Where the first active lane of a block finds the stream of \p A, whose
/// cursor is then \p Cursor.
Value *StageBuilder::streamPosition(const Access &A, Value *Cursor) {
  Value *Start =
      Copy.liveIn(cast<PHINode>(A.Cursor->Current)
                      ->getIncomingValueForBlock(L.getLoopPredecessor()));
  Value *Moved = Cursor->getType()->isPointerTy()
                     ? B.CreatePtrDiff(B.getInt8Ty(), Cursor, Start)
                     : B.CreateMul(B.CreateZExt(B.CreateSub(Cursor, Start),
                                                B.getInt64Ty()),
                                   B.getInt64(A.High));
  return B.CreatePtrAdd(Copy.invariant(A.Form.Base), Moved);
}

void StageBuilder::rewriteAccesses(const CarriedLanes &Carried) {
  for (ArrayRef<Access> Rest = Facts.Where.Accesses; !Rest.empty();) {
    const Access &A = Rest.front();
    ArrayRef<Access> Options = Facts.accessesOf(*A.Inst);
    Rest = Rest.drop_front(Options.size());
    if (Facts.Hoisted.contains(A.Inst) || is_contained(Facts.Scanned, A.Inst) ||
        Facts.Serial.contains(A.Inst))
      continue;
    Instruction *I = copyOf(A.Inst);
    B.SetInsertPoint(I);
    if (is_contained(Facts.Unchanging, &A)) {
      I->replaceAllUsesWith(Copy.liveIn(A.Inst));
      I->eraseFromParent();
    } else if (A.Choice) {
      rewriteOptions(*I, Options);
    } else if (A.Is == Access::Kind::Exact) {
      I->setOperand(A.writes(), addressOf(A.Form));
    } else if (A.Is == Access::Kind::Packed) {
      if (A.Kept) {
        // The condition may be computed after the store.
        BasicBlock *Last = Blocks.Bottom->splitBasicBlockBefore(
            Blocks.Bottom->getFirstNonPHIIt());
        B.SetInsertPoint(SplitBlockAndInsertIfThen(
            copyOf(A.Kept), Last->getTerminator(), false));
      }
      SmallVector<Value *, 2> Args{
          streamPosition(A, Carried.atBlockStart(*A.Cursor))};
      if (A.writes())
        Args.push_back(I->getOperand(0));
      CallInst *Packed =
          Copy.mark(B, {.Is = Marker::Kind::Packed}, I->getType(), Args);
      Copy.Originals[Packed] = A.Inst;
      I->replaceAllUsesWith(Packed);
      I->eraseFromParent();
    }
  }
}

/// They are still carried, for the loop that takes over.
void StageBuilder::reloadPrevious() {
  B.SetInsertPoint(Blocks.Top->getTerminator());
  for (const auto &[Phi, Place] : Facts.Reloaded) {
    Instruction *Again = B.CreateAlignedLoad(
        Phi->getType(), addressOf(Place.Form),
        commonAlignment(getLoadStoreAlignment(Place.Inst), Place.High));
    Copy.Originals[Again] = Place.Inst;
    // Unlike replaceAllUsesWith, this leaves the phi in the map of copies.
    copyOf(Phi)->replaceUsesWithIf(Again, [](const Use &) { return true; });
    Reloads[Phi] = Again;
  }
}

/// Computes \p V again in the entry block, with \p New in place of \p Old.
Value *StageBuilder::cloneWith(Value *V, const Value *Old, Value *New) {
  auto *I = dyn_cast<Instruction>(V);
  if (V == Old || !I || I->getParent() == Blocks.Entry)
    return V == Old ? New : V;
  Instruction *Clone = I->clone();
  for (Use &Operand : Clone->operands())
    Operand.set(cloneWith(Operand, Old, New));
  return B.Insert(Clone);
}

/// Returns the scalar that each recurrence ends with.
SmallVector<Value *> StageBuilder::rewriteRecurrences(CarriedLanes &Carried) {
  B.SetInsertPoint(Blocks.Top->getTerminator());
  for (const auto &[Phi, Step] : Facts.Carried.Inductions) {
    Type *Ty = Phi->getType();
    Value *Start =
        Copy.liveIn(Phi->getIncomingValueForBlock(L.getLoopPredecessor()));
    if (Ty->isIntegerTy())
      Start = B.CreateSExt(Start, B.getInt64Ty());
    Value *By = B.CreateSExt(Copy.invariant(Step), B.getInt64Ty());
    Instruction *Old = copyOf(Phi);
    Value *Own = advance(B, advance(B, Start, By, Base), By, Lane);
    // This lets a test of the counter be a count of lanes. Past an exit, a lane
    // could wrap round where the loop does not.
    if (const auto *Chain =
            dyn_cast<SCEVAddRecExpr>(With.Evolution.getSCEV(Phi));
        Chain && Chain->hasNoUnsignedWrap() && Step->isOne() &&
        Ty->isIntegerTy(64) && Facts.RunsThrough)
      cast<Instruction>(Own)->setHasNoUnsignedWrap();
    Old->replaceAllUsesWith(B.CreateTrunc(Own, Ty));
    Old->eraseFromParent();
  }

  SmallVector<Value *> Initial;
  SmallVector<WeakTrackingVH> Next;
  SmallVector<Instruction *> Replaced;
  B.SetInsertPoint(Blocks.Entry->getTerminator());
  for (const Recurrence &R : Facts.Carried.Carried) {
    Instruction *Current = Replaced.emplace_back(copyOf(R.Current));
    Copy.Initial.push_back(
        R.isInMemory() ? nullptr : Copy.createInput(Current->getType()));
    if (R.Next) {
      Initial.push_back(R.Store ? B.Insert(Current->clone())
                                : Copy.Initial.back());
      Next.emplace_back(Reloads.lookup_or(R.Next, copyOf(R.Next)));
      continue;
    }
    // The best element is loaded once, and then carried beside its position.
    Initial.push_back(
        cloneWith(Current, Replaced[Replaced.size() - 2], Initial.back()));
    Value *Candidate = copyOf(R.Candidate);
    Next.emplace_back(IRBuilder<>(Blocks.Bottom->getTerminator())
                          .CreateSelect(copyOf(R.Test),
                                        R.UpdatesIf ? Candidate : Current,
                                        R.UpdatesIf ? Current : Candidate));
  }
  for (const Access &A : Facts.Where.Accesses)
    if (A.writes() && Facts.Hoisted.contains(A.Inst))
      copyOf(A.Inst)->eraseFromParent();
  SmallVector<Value *> AfterTurns(Initial.size());
  markTurns(
      Copy, Blocks, [&](Value *V) { return copyOf(V); }, Initial, AfterTurns);
  SmallVector<Value *> Final =
      Carried.rewrite(Initial, SmallVector<Value *>(Next.begin(), Next.end()));
  for (auto [Result, Serial] : zip_equal(Final, AfterTurns))
    Result = Result ? Result : Serial;
  for (Instruction *Current : Replaced)
    Current->eraseFromParent();

  B.SetInsertPoint(Blocks.Exit->getTerminator());
  for (auto [R, Result] : zip(Facts.Carried.Carried, Final))
    if (R.Store)
      B.CreateAlignedStore(Result, Copy.liveIn(R.Store->getPointerOperand()),
                           R.Store->getAlign());
  return Final;
}

void StageBuilder::build() {
  createFrame();
  copyBody();
  StageExits Exits(Copy, Blocks, Copies, Base);
  Exits.remove();
  countInnerLoops();
  // Later passes can then keep in a register what an inner loop updates.
  B.SetInsertPoint(Blocks.Entry->getTerminator());
  recordSeparation(Facts.Memory, B,
                   [&](const Instruction *I) { return copyOf(I); });
  reloadPrevious();
  CarriedLanes Carried(Copy, Blocks, Copies, Lane, Base);
  SmallVector<Value *> Results = rewriteRecurrences(Carried);
  rewriteAccesses(Carried);
  for (BasicBlock *Block : Facts.Order)
    for (Instruction &I : *Block) {
      if (Facts.QuickCalls.contains(&I) && !Facts.Serial.contains(&I)) {
        takeQuickWay(*cast<CallInst>(copyOf(&I)));
      } else if (Facts.ignores(I)) {
        copyOf(&I)->eraseFromParent();
      }
    }
  Exits.addStops();

  B.SetInsertPoint(Blocks.Exit->getTerminator());
  Results.insert(Results.begin(), B.CreateLoad(B.getInt64Ty(), BaseVar));
  if (Value *Retries = Carried.retries())
    for (auto [Result, Start] :
         zip_equal(Results,
                   concat<CallInst *const>(ArrayRef(Copy.First), Copy.Initial)))
      Result = Start ? B.CreateSelect(Retries, Start, Result) : Result;
  Copy.Results =
      Copy.mark(B, {.Is = Marker::Kind::Results}, B.getVoidTy(), Results);

  SmallVector<AllocaInst *> Variables;
  for (Instruction &I : *Blocks.Entry)
    if (auto *Variable = dyn_cast<AllocaInst>(&I);
        Variable && !is_contained(make_second_range(Locals), Variable))
      Variables.push_back(Variable);
  DominatorTree Dominators(*Copy.Scratch);
  PromoteMemToReg(Variables, Dominators);
  pssa::deleteDeadCode(*Copy.Scratch);
  interleaveLocals(Copy);
}

} // namespace

void buildStage(Stage &Copy, const Analyses &With) {
  StageBuilder(Copy, With).build();
}

} // namespace lanewise::autovec
