#include "ripple/loops/LoopBody.h"

#include "pssa/Copy.h"
#include "ripple/Tags.h"
#include "ripple/prepare/Origins.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// Whether \p Block is one that Clang shares among all that cannot go on.
bool isSharedTrap(const BasicBlock &Block) {
  return isa<UnreachableInst>(Block.getTerminator()) &&
         all_of(drop_end(Block), IsaPred<IntrinsicInst>);
}

/// Whether \p I does not return, and yet lets the program go on.
bool throwsOrJumps(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->doesNotReturn())
    return false;
  // Not every C library says that these throw nothing.
  StringRef Name = Call->getCalledOperand()->getName();
  return !is_contained({"abort", "exit", "_exit", "_Exit", "quick_exit",
                        "__assert_fail", "__assert_rtn"},
                       Name) &&
         (!Call->doesNotThrow() || Name.contains("longjmp"));
}

/// Whether \p I yields a number from something other than a scalar variable.
bool readsObject(const Instruction &I) {
  if (!I.getType()->isIntegerTy() && !I.getType()->isFloatingPointTy())
    return false;
  if (isa<CallInst>(I))
    return !constructOf(&I) && !isa<IntrinsicInst>(I);
  const auto *Load = dyn_cast<LoadInst>(&I);
  const auto *Local =
      Load ? dyn_cast<AllocaInst>(Load->getPointerOperand()) : nullptr;
  return Load && (!Local || Local->getAllocatedType()->isAggregateType());
}

} // namespace

/// Whether every path from \p Block ends in the body, and none with an
/// instruction that \p Leaves.
bool LoopBody::endsInBody(
    BasicBlock *Block, function_ref<bool(const Instruction &)> Leaves) const {
  SetVector<BasicBlock *> Reached;
  Reached.insert(Block);
  for (unsigned Index = 0; Index < Reached.size(); ++Index) {
    BasicBlock *Next = Reached[Index];
    if (!contains(Next) && isSharedTrap(*Next))
      continue;
    if (!contains(Next) || isa<ReturnInst>(Next->getTerminator()) ||
        any_of(*Next, Leaves))
      return false;
    Reached.insert_range(make_filter_range(
        successors(Next), [](BasicBlock *To) { return !To->isEHPad(); }));
  }
  return true;
}

void LoopBody::classify(BasicBlock *Entry) {
  auto Walk = [&](SetVector<BasicBlock *> &Found, auto Neighbours) {
    for (unsigned Index = 0; Index < Found.size(); ++Index)
      for (BasicBlock *Next : Neighbours(Found[Index]))
        if (contains(Next))
          Found.insert(Next);
  };
  SetVector<BasicBlock *> Reached;
  Reached.insert(Entry);
  Walk(Reached, [](BasicBlock *Block) { return successors(Block); });
  SetVector<BasicBlock *> Staying;
  Staying.insert(End);
  Walk(Staying, [](BasicBlock *Block) { return predecessors(Block); });
  for (BasicBlock *Block : Lexical)
    if (Block == Entry || Block == End ||
        (Reached.contains(Block) && Staying.contains(Block)))
      Core.insert(Block);

  auto Normal = [](BasicBlock *Block) {
    return make_filter_range(successors(Block),
                             [](BasicBlock *To) { return !To->isEHPad(); });
  };
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> Edges;
  for (BasicBlock *From : Core)
    for (BasicBlock *To : Normal(From))
      if (!Core.contains(To))
        Edges.emplace_back(From, To);
  // An iteration that aborts need not wait for the earlier ones, unless one of
  // those may yet leave.
  SmallPtrSet<BasicBlock *, 4> Waiting;
  for (auto [From, To] : reverse(Edges))
    if (!endsInBody(To, throwsOrJumps) ||
        (!Waiting.empty() && !isSharedTrap(*To) &&
         !From->getTerminator()->hasMetadata(LLVMContext::MD_nosanitize)))
      Waiting.insert(To);
  for (auto [From, To] : Edges) {
    if (Waiting.contains(To))
      ExitEdges.insert({From, To});
    if (contains(To))
      (Waiting.contains(To) ? ExitPaths : DeadEnds).insert(To);
  }
  Walk(DeadEnds, Normal);
  Walk(ExitPaths, Normal);
}

std::optional<LoopBody> LoopBody::read(const LoopHeader &Header,
                                       Diagnostics &Diags) {
  Function &F = *Header.Increment->getParent();
  LoopBody Body;
  BasicBlock *First = Header.Test->getSuccessor(0);
  BasicBlock *Entry = BasicBlock::Create(F.getContext(), "", &F, First);
  BranchInst::Create(First, Entry);
  Header.Test->setSuccessor(0, Entry);
  Body.End = BasicBlock::Create(F.getContext(), "", &F, Header.Increment);
  Header.Increment->replaceAllUsesWith(Body.End);
  new UnreachableInst(F.getContext(), Body.End);
  for (BasicBlock *Block = Entry; Block && Block != Header.Increment;
       Block = Block->getNextNode())
    Body.Lexical.insert(Block);
  Body.classify(Entry);

  auto Refuse = [&](const Instruction &At, const Twine &Text) {
    Diags.error(At, Text).note(locate(*Header.Dimensions.front()),
                               "in this annotated loop");
    return std::nullopt;
  };
  df_iterator_default_set<BasicBlock *> Outside;
  Outside.insert(Entry);
  for (BasicBlock *From : depth_first_ext(&F, Outside))
    for (BasicBlock *To : successors(From))
      if (To != Entry &&
          (Body.Core.contains(To) || Body.ExitPaths.contains(To)) &&
          !isSharedTrap(*To))
        return Refuse(*From->getTerminator(),
                      "this jumps into the body of an annotated loop");
  for (BasicBlock *Block : Body.Core)
    for (Instruction &I : *Block) {
      if (auto *Call = dyn_cast<InvokeInst>(&I);
          Call && Body.Core.contains(Call->getUnwindDest()))
        return Refuse(I, "an exception cannot be caught inside an annotated "
                         "loop, as it would be thrown by only some lanes");
      if (StringRef Fault = Header.faultInBody(I); !Fault.empty())
        return Refuse(I, Fault);
      if (constructOf(&I) == Construct::TripCount &&
          (dimsAt(cast<CallBase>(I), 0) & Header.dims()) != 0)
        return Refuse(
            I, "this annotated loop shares a dimension with the one around it");
      if (isa<IndirectBrInst, CallBrInst>(I))
        return Refuse(
            I, "a computed or 'asm' goto cannot be in an annotated loop");
    }
  return Body;
}

AllocaInst *LoopBody::createVariable(Type *Ty) const {
  BasicBlock &Entry = End->getParent()->getEntryBlock();
  AllocaInst *Variable = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
  // To a loop around this one, it is one more local of the body.
  addBodyDims(*Variable, 0);
  return Variable;
}

/// So that edges can be redirected, and blocks copied, without minding SSA.
void LoopBody::keepValuesInMemory() {
  SmallVector<PHINode *> Phis;
  SmallVector<Instruction *> Escaping;
  for (BasicBlock *Block : Lexical)
    append_range(Phis, make_pointer_range(Block->phis()));
  for (PHINode *Phi : Phis)
    DemotePHIToStack(Phi);
  for (BasicBlock *Block : concat<BasicBlock *const>(Core, DeadEnds))
    for (Instruction &I : *Block)
      if (!all_of(I.users(), [&](User *U) { return isCopied(U); }))
        Escaping.push_back(&I);
  for (Instruction *I : Escaping)
    DemoteRegToStack(*I);
}

/// Makes the exit paths use a copy of \p Local.
LoopBody::SavedLocal LoopBody::saveForExits(AllocaInst &Local) {
  AllocaInst *Copy = createVariable(Local.getAllocatedType());
  Copy->setAlignment(Local.getAlign());
  Local.replaceUsesWithIf(Copy, [&](Use &U) {
    return ExitPaths.contains(cast<Instruction>(U.getUser())->getParent());
  });
  return {.Local = &Local, .Copy = Copy};
}

void LoopBody::findSavedLocals() {
  for (Instruction &I : End->getParent()->getEntryBlock()) {
    auto *Local = dyn_cast<AllocaInst>(&I);
    if (!Local || Local->hasMetadata(AliveFlagMD) ||
        !VectorType::isValidElementType(Local->getAllocatedType()))
      continue;
    bool Changes = false;
    bool Needed = false;
    bool OnlyRead = true;
    for (User *U : Local->users()) {
      BasicBlock *At = cast<Instruction>(U)->getParent();
      Changes |= Core.contains(At) && !isa<LoadInst>(U);
      Needed |= ExitPaths.contains(At);
      OnlyRead &= !ExitPaths.contains(At) || isa<LoadInst>(U);
    }
    // An outer variable that the exit path updates may be a per-lane total.
    if (Changes && Needed && (OnlyRead || Local->hasMetadata(BodyLocalMD)))
      Saved.push_back(saveForExits(*Local));
  }
}

void LoopBody::findSavedObjects() {
  // A copy of the bytes is no copy of an object that has a destructor.
  SmallPtrSet<const AllocaInst *, 4> Destroyed;
  for (BasicBlock *Block : ExitPaths)
    for (Instruction &I : *Block)
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Value *Object = destroyedBy(*Call))
          Destroyed.insert_range(localsAt(Object));

  auto IsInExitPath = [&](const User *U) {
    return ExitPaths.contains(cast<Instruction>(U)->getParent());
  };
  for (Instruction &I : End->getParent()->getEntryBlock()) {
    auto *Local = dyn_cast<AllocaInst>(&I);
    if (!Local || !Local->getAllocatedType()->isAggregateType() ||
        numberOf(I, BodyLocalMD) == 0 || Destroyed.contains(Local) ||
        none_of(I.users(), IsInExitPath) || all_of(I.users(), IsInExitPath))
      continue;
    SavedObjects.push_back(saveForExits(*Local));
    addBodyDims(*SavedObjects.back().Copy, block::AllDims);
  }
}

void LoopBody::recordExits() {
  for (auto [Number, Edge] : enumerate(ExitEdges)) {
    auto [From, To] = Edge;
    // Rejoining the other lanes at once keeps the exit's condition out of the
    // shapes of the variables that merge at the end of the iteration.
    auto Others = make_filter_range(successors(From), [&](BasicBlock *Next) {
      return Core.contains(Next) && !Recorders.contains(Next);
    });
    BasicBlock *Rejoin = Others.empty() ? End : *Others.begin();
    IRBuilder<> B(createBlockAfter(From));
    B.SetCurrentDebugLocation(From->getTerminator()->getDebugLoc());
    From->getTerminator()->replaceSuccessorWith(To, B.GetInsertBlock());
    Recorders.insert(B.GetInsertBlock());
    Core.insert(B.GetInsertBlock());
    for (auto [Local, Copy] : Saved)
      B.CreateStore(B.CreateLoad(Local->getAllocatedType(), Local), Copy);
    for (auto [Local, Copy] : SavedObjects)
      B.CreateMemCpy(
          Copy, Copy->getAlign(), Local, Local->getAlign(),
          From->getDataLayout().getTypeAllocSize(Local->getAllocatedType()));
    B.CreateStore(B.getInt32(Number), ExitVar);
    CallInst *Leave = createConstruct(B, Construct::Leave, B.getVoidTy(),
                                      {B.CreateLoad(B.getPtrTy(), RecordVar),
                                       B.CreateLoad(B.getInt32Ty(), LaneVar)});
    if (endsInBody(To, [](const Instruction &I) {
          return throwsOrJumps(I) && !I.hasMetadata(FromCheckMD);
        }))
      setFlag(*Leave, FromCheckMD);
    // A block of its own, in case the next test has to come before a jump back.
    BasicBlock *After = createBlockAfter(B.GetInsertBlock());
    Core.insert(After);
    B.CreateBr(After);
    BranchInst::Create(Rejoin, After);
  }
}

/// Tests again which lanes remain wherever an exit may have run since the last
/// test. Lanes on different paths run in source order, so that is any exit
/// earlier in the source.
void LoopBody::guardAfterExits() {
  SmallPtrSet<BasicBlock *, 16> InInnerLoop;
  for (auto Cycle = scc_begin(Core.front()); !Cycle.isAtEnd(); ++Cycle)
    if (Cycle.hasCycle() && !is_contained(*Cycle, Core.front()))
      InInnerLoop.insert_range(*Cycle);

  // For each block, how many exits the last test before its end knew of.
  DenseMap<BasicBlock *, unsigned> Known;
  unsigned Exits = 0;
  for (BasicBlock *Block = Core.front(); Block != End;
       Block = Block->getNextNode()) {
    if (!Core.contains(Block))
      continue;
    unsigned Seen = Exits;
    for (BasicBlock *From : predecessors(Block))
      Seen = std::min(Seen, Known.lookup_or(From, Exits));
    BasicBlock *Next = Block->getSingleSuccessor();
    bool Idle = Recorders.contains(Block) ||
                (Block->size() == 1 && Next && !Known.contains(Next) &&
                 (InInnerLoop.contains(Block) || !InInnerLoop.contains(Next)));
    if (Seen < Exits && !Idle) {
      bool Repeats = InInnerLoop.contains(Block);
      BasicBlock *Rest = Block->splitBasicBlock(Block->begin());
      Block->getTerminator()->eraseFromParent();
      IRBuilder<> B(Block);
      B.SetCurrentDebugLocation(locate(Rest->front()));
      Value *Remains = B.CreateICmpULT(
          B.CreateLoad(B.getInt32Ty(), LaneVar),
          createConstruct(B, Construct::FirstOut, B.getInt32Ty(),
                          B.CreateLoad(B.getPtrTy(), RecordVar)));
      // Lanes leave an inner loop at different times, so its results must vary.
      if (!Repeats)
        Remains =
            createConstruct(B, Construct::Implicit, B.getInt1Ty(), Remains);
      B.CreateCondBr(Remains, Rest, End);
      Core.insert(Rest);
      Known[Block] = Seen = Exits;
      Block = Rest;
    }
    Known[Block] = Seen;
    Exits += Recorders.contains(Block);
  }
}

bool LoopBody::isCopied(const User *U) const {
  const BasicBlock *At = cast<Instruction>(U)->getParent();
  return Core.contains(At) || DeadEnds.contains(At);
}

void LoopBody::findOwnLocals() {
  for (Instruction &I : End->getParent()->getEntryBlock())
    if (numberOf(I, BodyLocalMD) != 0 && !I.use_empty() &&
        all_of(I.users(), [&](const User *U) { return isCopied(U); }))
      Own.push_back(&I);
}

void LoopBody::renewLocals() {
  for (Instruction *&Local : Own) {
    Instruction *Old = std::exchange(Local, Local->clone());
    Local->insertAfter(Old);
    Old->replaceUsesWithIf(Local,
                           [&](Use &U) { return isCopied(U.getUser()); });
  }
}

void LoopBody::prepare(block::DimSet LoopDims) {
  Dims = LoopDims;
  keepValuesInMemory();
  findSavedLocals();
  findSavedObjects();
  findOwnLocals();
  if (!hasExits())
    return;
  LLVMContext &Context = End->getContext();
  LaneVar = createVariable(Type::getInt32Ty(Context));
  ExitVar = createVariable(Type::getInt32Ty(Context));
  RecordVar = createVariable(PointerType::getUnqual(Context));
  recordExits();
  guardAfterExits();
}

Value *LoopBody::emitCopy(IRBuilderBase &B, Value *Lane, Value *Count) {
  Value *Record = nullptr;
  if (hasExits()) {
    Record = createConstruct(
        B, Construct::Exits, B.getPtrTy(),
        {B.getInt64(Dims), B.CreateTrunc(Count, B.getInt32Ty())});
    B.CreateStore(Record, RecordVar);
    B.CreateStore(B.CreateTrunc(Lane, B.getInt32Ty()), LaneVar);
    B.CreateStore(PoisonValue::get(B.getInt32Ty()), ExitVar);
    for (auto [Local, Copy] : Saved)
      B.CreateStore(PoisonValue::get(Local->getAllocatedType()), Copy);
  }

  BasicBlock *Abandoned = nullptr;
  if (Record) {
    Abandoned = createBlockAfter(B.GetInsertBlock());
    BasicBlock *Started = createBlockAfter(B.GetInsertBlock());
    B.CreateCondBr(createConstruct(B, Construct::Unstarted, B.getInt1Ty(), {}),
                   Abandoned, Started);
    B.SetInsertPoint(Started);
  }

  SmallVector<BasicBlock *> Template;
  for (BasicBlock *Block = Core.front(); Block != End->getNextNode();
       Block = Block->getNextNode())
    if (Core.contains(Block) || DeadEnds.contains(Block))
      Template.push_back(Block);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks = pssa::copyBlocks(
      Template, *End->getParent(), B.GetInsertBlock()->getNextNode(), Copies);
  B.CreateBr(Blocks.front());
  Blocks.back()->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Blocks.back());
  if (!Record)
    return nullptr;

  auto FirstOut = [&] {
    return createConstruct(B, Construct::FirstOut, B.getInt32Ty(), Record);
  };
  BasicBlock *Done = createBlockAfter(Abandoned);
  Value *Counts =
      B.CreateICmpULE(B.CreateTrunc(Lane, B.getInt32Ty()), FirstOut());
  B.CreateCondBr(createConstruct(B, Construct::Implicit, B.getInt1Ty(), Counts),
                 Done, Abandoned);
  BranchInst::Create(Done, Abandoned);
  B.SetInsertPoint(Done);
  return B.CreateZExt(FirstOut(), B.getInt64Ty());
}

void LoopBody::emitExit(IRBuilderBase &B, Value *Lane, Value *First,
                        BasicBlock *After) {
  Value *Chosen = B.CreateICmpEQ(B.CreateTrunc(Lane, B.getInt32Ty()),
                                 B.CreateTrunc(First, B.getInt32Ty()));
  auto Pick = [&](AllocaInst *Variable) {
    Type *Ty = Variable->getAllocatedType();
    return createConstruct(
        B, Construct::Pick, Ty,
        {B.getInt64(Dims), Chosen, B.CreateLoad(Ty, Variable)});
  };
  for (auto [Local, Copy] : Saved)
    B.CreateStore(Pick(Copy), Copy);
  // What a body's array or object holds is a scalar there too.
  for (BasicBlock *Block : ExitPaths)
    for (Instruction &I : make_early_inc_range(*Block))
      if (readsObject(I)) {
        IRBuilder<> Behind(I.getNextNode());
        CallInst *Picked = createConstruct(Behind, Construct::Pick, I.getType(),
                                           {B.getInt64(Dims), Chosen, &I});
        I.replaceUsesWithIf(Picked,
                            [&](Use &U) { return U.getUser() != Picked; });
      }
  Value *Taken = Pick(ExitVar);

  // All lanes go on to where the exit path leads, though only one runs it.
  AllocaInst *TargetVar = createVariable(B.getInt32Ty());
  B.CreateStore(PoisonValue::get(B.getInt32Ty()), TargetVar);
  BasicBlock *Dispatch = createBlockAfter(B.GetInsertBlock());
  BasicBlock *Join = createBlockAfter(Dispatch);
  B.CreateCondBr(createConstruct(B, Construct::Implicit, B.getInt1Ty(), Chosen),
                 Dispatch, Join);
  SetVector<BasicBlock *> Targets;
  auto Through = [&](BasicBlock *To) {
    if (ExitPaths.contains(To) || To->isEHPad() ||
        (isSharedTrap(*To) && !contains(To)))
      return To;
    Targets.insert(To);
    IRBuilder<> Stub(
        BasicBlock::Create(B.getContext(), "", End->getParent(), Join));
    Stub.CreateStore(B.getInt32(find(Targets, To) - Targets.begin()),
                     TargetVar);
    Stub.CreateBr(Join);
    return Stub.GetInsertBlock();
  };
  auto Switch = [&](Value *Number, ArrayRef<BasicBlock *> Cases) {
    SwitchInst *Choice = B.CreateSwitch(Number, Cases.front());
    for (auto [Case, To] : drop_begin(enumerate(Cases)))
      Choice->addCase(B.getInt32(Case), To);
  };

  for (BasicBlock *Block : ExitPaths) {
    Block->moveBefore(Join);
    for (unsigned Index = 0; Index < succ_size(Block); ++Index)
      Block->getTerminator()->setSuccessor(
          Index, Through(Block->getTerminator()->getSuccessor(Index)));
  }
  SmallVector<BasicBlock *> Paths;
  for (auto [From, To] : ExitEdges)
    Paths.push_back(Through(To));
  B.SetInsertPoint(Dispatch);
  Switch(Taken, Paths);
  B.SetInsertPoint(Join);
  // A path that throws is told from the lanes that stand by in that they go on.
  if (Targets.empty())
    B.CreateBr(After);
  else
    Switch(B.CreateLoad(B.getInt32Ty(), TargetVar), Targets.getArrayRef());
}

} // namespace lanewise::ripple
