#include "ripple/loops/AnnotatedLoops.h"

#include "ripple/Tags.h"
#include "ripple/calls/Sources.h"
#include "ripple/loops/BodyObjects.h"
#include "ripple/loops/InlineChecks.h"
#include "ripple/loops/OpenMPLoops.h"
#include "ripple/loops/ThreadLoops.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// Each level of nesting doubles the code.
constexpr unsigned MaxExpandedBlocks = 50'000;

class LoopExpander {
public:
  LoopExpander(LoopHeader &Header, LoopBody &Body, Sources &Functions)
      : Header(Header), Body(Body), Functions(Functions),
        F(*Header.Increment->getParent()), B(F.getContext()) {}

  void expand();

private:
  void emitLanes();
  void separateCounter();
  void bindBlockIndex();
  void emitBlock(Value *Base, Value *At);
  void emitPartialBlock(Value *Base, Value *At, Value *Active);
  void emitLoop(Value *From, Value *To, Value *Step, MDNode *Hints,
                function_ref<void(Value *Base)> EmitBlock);
  void emitRange(Value *From, Value *To);
  void emitIf(Value *Condition, function_ref<void()> EmitThen);
  void leaveIfExited(Value *Base);
  BasicBlock *createBlock() { return createBlockAfter(B.GetInsertBlock()); }
  Value *read(AllocaInst *Variable) {
    return B.CreateLoad(B.getInt64Ty(), Variable);
  }

  LoopHeader &Header;
  LoopBody &Body;
  Sources &Functions;
  Function &F;
  IRBuilder<> B;

  block::DimSet Dims = Header.dims();
  Remainder Leftover = static_cast<Remainder>(
      constantAt(*Header.Dimensions.front(), 2).value_or(0));
  /// The lane's flat position in a block, and how many there are.
  Value *Lane = nullptr;
  Value *Count = nullptr;
  Value *Trips = nullptr;
  AllocaInst *BaseVar = Body.createVariable(B.getInt64Ty());
  AllocaInst *LaneVar = Body.createVariable(B.getInt64Ty());
  AllocaInst *FirstOutVar = Body.createVariable(B.getInt64Ty());
  /// Reached when a lane has left.
  BasicBlock *Exited = nullptr;
};

void LoopExpander::emitLanes() {
  for (CallInst *Dimension : Header.Dimensions) {
    std::array Args{Dimension->getArgOperand(1), Dimension->getArgOperand(3)};
    Value *Id = createConstruct(B, Construct::LoopId, B.getInt64Ty(), Args);
    Value *Size = createConstruct(B, Construct::Size, B.getInt64Ty(), Args);
    Lane = Lane ? B.CreateAdd(Lane, B.CreateMul(Id, Count)) : Id;
    Count = Count ? B.CreateMul(Count, Size) : Size;
  }
}

/// A counter that stays in memory has a copy for each lane, but it must be a
/// scalar before and after the loop.
void LoopExpander::separateCounter() {
  auto TakesAddress = [&](Use &U) {
    auto *Reader = cast<Instruction>(U.getUser());
    return !isa<LoadInst>(Reader) && Body.contains(Reader->getParent()) &&
           !Body.isExitPath(Reader->getParent());
  };
  if (none_of(Header.Counter->uses(), TakesAddress))
    return;
  AllocaInst *OwnCounter =
      Body.createVariable(Header.Counter->getAllocatedType());
  addBodyDims(*OwnCounter, Dims);
  Header.Counter->replaceUsesWithIf(OwnCounter, TakesAddress);
  IRBuilder<> At(&Body.core().front()->front());
  At.CreateStore(At.CreateLoad(OwnCounter->getAllocatedType(), Header.Counter),
                 OwnCounter);
}

void LoopExpander::bindBlockIndex() {
  auto Variable = [](const Value *Block) {
    return isa<LoadInst>(Block)
               ? getUnderlyingObject(getLoadStorePointerOperand(Block))
               : Block;
  };
  const Value *Own = Variable(Header.Dimensions.front()->getArgOperand(1));
  for (CallInst *Call : callsOf(Construct::ParallelIdx, F)) {
    const Value *Named = Variable(Call->getArgOperand(0));
    if (!Body.contains(Call->getParent()) || constantAt(*Call, 1) != Dims ||
        (Named != Own && isa<AllocaInst>(Own)))
      continue;
    IRBuilder<> At(Call);
    Call->replaceAllUsesWith(At.CreateTrunc(
        At.CreateUDiv(At.CreateLoad(At.getInt64Ty(), BaseVar), Count),
        Call->getType()));
    Call->eraseFromParent();
  }
}

void LoopExpander::emitIf(Value *Condition, function_ref<void()> EmitThen) {
  BasicBlock *After = createBlock();
  BasicBlock *Then = createBlock();
  B.CreateCondBr(Condition, Then, After);
  B.SetInsertPoint(Then);
  EmitThen();
  B.CreateBr(After);
  B.SetInsertPoint(After);
}

/// Iteration \p Base + \p At.
void LoopExpander::emitBlock(Value *Base, Value *At) {
  createConstruct(B, Construct::Iterations, B.getVoidTy(),
                  {B.getInt64(Dims), Base, At, Trips});
  B.CreateStore(At, LaneVar);
  Header.setCounter(B, Base, At, /*InRange=*/true);
  if (Value *FirstOut = Body.emitCopy(B, At, Count))
    B.CreateStore(FirstOut, FirstOutVar);
}

/// Likewise, in the first \p Active lanes.
void LoopExpander::emitPartialBlock(Value *Base, Value *At, Value *Active) {
  B.CreateStore(PoisonValue::get(B.getInt64Ty()), FirstOutVar);
  Value *InRange = B.CreateICmpULT(Lane, Active);
  emitIf(createConstruct(B, Construct::Implicit, B.getInt1Ty(), InRange),
         [&] { emitBlock(Base, At); });
}

void LoopExpander::leaveIfExited(Value *Base) {
  if (!Exited)
    return;
  BasicBlock *Stays = createBlock();
  B.CreateStore(Base, BaseVar);
  B.CreateCondBr(B.CreateICmpULT(read(FirstOutVar), Count), Exited, Stays);
  B.SetInsertPoint(Stays);
}

void LoopExpander::emitLoop(Value *From, Value *To, Value *Step, MDNode *Hints,
                            function_ref<void(Value *Base)> EmitBlock) {
  emitIf(B.CreateICmpULT(From, To), [&] {
    B.CreateStore(From, BaseVar);
    BasicBlock *Top = createBlock();
    B.CreateBr(Top);
    B.SetInsertPoint(Top);
    Value *Base = read(BaseVar);
    EmitBlock(Base);
    leaveIfExited(Base);
    Value *Next = B.CreateNUWAdd(Base, Step);
    B.CreateStore(Next, BaseVar);
    BasicBlock *Done = createBlock();
    B.CreateCondBr(B.CreateICmpULT(Next, To), Top, Done)
        ->setMetadata(LLVMContext::MD_loop, Hints);
    B.SetInsertPoint(Done);
  });
}

/// The iterations from \p From up to \p To: full blocks, then the rest.
void LoopExpander::emitRange(Value *From, Value *To) {
  Value *Rest = B.CreateURem(B.CreateNUWSub(To, From), Count);
  Value *Full = B.CreateNUWSub(To, Rest);
  emitLoop(From, Full, Count, Header.Metadata,
           [&](Value *Base) { emitBlock(Base, Lane); });
  if (Leftover == Remainder::OneByOne) {
    Body.renewLocals();
    // In one lane, so that a sum kept per lane takes each term once.
    emitLoop(Full, To, B.getInt64(1), nullptr, [&](Value *Base) {
      emitPartialBlock(Base, B.getInt64(0), B.getInt64(1));
    });
  }
  if (Leftover == Remainder::Masked)
    emitIf(B.CreateIsNotNull(Rest), [&] {
      B.CreateStore(Full, BaseVar);
      emitPartialBlock(Full, Lane, Rest);
      leaveIfExited(Full);
    });
}

void LoopExpander::expand() {
  DebugLoc Annotation = Header.Dimensions.front()->getDebugLoc();
  B.SetCurrentDebugLocation(Header.Test->getDebugLoc());
  Trips = Header.emitTripCount(B);
  B.SetCurrentDebugLocation(Annotation);
  emitLanes();
  B.SetCurrentDebugLocation(Header.Test->getDebugLoc());
  Trips = createConstruct(B, Construct::TripCount, B.getInt64Ty(),
                          {B.getInt64(Dims), Trips});
  BodyObjects Objects(Body, *LaneVar);
  Objects.separate(Dims, Functions);
  separateCounter();
  bindBlockIndex();
  Body.prepare(Dims);
  if (Body.hasExits())
    Exited = createBlock();

  // With no code for a remainder, no chunk may leave one.
  emitChunks(Header, B, Trips, Leftover == Remainder::None ? Count : nullptr,
             [&](Value *From, Value *To) { emitRange(From, To); });
  Header.setCounter(B, Trips, nullptr, /*InRange=*/false);
  B.CreateBr(Header.Test->getSuccessor(1));

  if (Exited) {
    Exited->moveAfter(B.GetInsertBlock());
    B.SetInsertPoint(Exited);
    Value *FirstOut = read(FirstOutVar);
    Header.setCounter(B, B.CreateAdd(read(BaseVar), FirstOut), nullptr,
                      /*InRange=*/true);
    Objects.emitDestruction(B, B.CreateICmpNE(Lane, FirstOut));
    Body.emitExit(B, Lane, FirstOut, Header.Test->getSuccessor(1));
  }
  for (CallInst *Dimension : Header.Dimensions)
    Dimension->eraseFromParent();
  // A loop around this one must not see the template's uses of locals.
  detachDeadBlocks(Body.core(), nullptr);
}

bool expandLoop(LoopHeader &Header, Sources &Functions, Diagnostics &Diags) {
  if (Header.Dimensions.empty())
    return expandThreadLoop(Header, Diags);
  inlineChecks(Header, Functions);
  std::optional<LoopBody> Body = LoopBody::read(Header, Diags);
  if (Body)
    LoopExpander(Header, *Body, Functions).expand();
  return Body.has_value();
}

} // namespace

bool expandAnnotatedLoops(Function &F, Sources &Functions, Diagnostics &Diags) {
  annotateOpenMPLoops(F);
  // An inner loop's increment comes first, so it is expanded before it is
  // copied.
  for (CallInst *StepMarker : callsOf(Construct::LoopStep, F)) {
    if (F.size() > MaxExpandedBlocks) {
      Diags.error(*StepMarker,
                  "too many nested annotated loops: their full and "
                  "partial blocks multiply, to more than the limit of " +
                      Twine(MaxExpandedBlocks) + " basic blocks");
      return false;
    }
    std::optional<LoopHeader> Header = LoopHeader::read(*StepMarker, Diags);
    if (!Header || !checkThreadAnnotations(*Header, Diags) ||
        !expandLoop(*Header, Functions, Diags))
      return false;
    StepMarker->eraseFromParent();
  }
  EliminateUnreachableBlocks(F);

  SmallVector<CallInst *> Unbound = callsOf(Construct::ParallelIdx, F);
  for (CallInst *Call : Unbound)
    Diags.error(*Call, "'ripple_parallel_idx' must name the block and the "
                       "dimensions of an annotated loop around it");
  return Unbound.empty();
}

} // namespace lanewise::ripple
