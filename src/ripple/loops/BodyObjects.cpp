#include "ripple/loops/BodyObjects.h"

#include "ripple/Tags.h"
#include "ripple/calls/Sources.h"
#include "ripple/prepare/Origins.h"
#include "ripple/prepare/Unwinding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::ripple {

/// The local whose life \p I starts, if \p I is in an annotated loop.
static AllocaInst *localDeclaredBy(Instruction &I) {
  auto *Marker = dyn_cast<IntrinsicInst>(&I);
  StringRef Text;
  if (Marker && Marker->getIntrinsicID() == Intrinsic::var_annotation &&
      getConstantStringInfo(Marker->getArgOperand(1), Text) &&
      Text == BodyLocalTag)
    return dyn_cast<AllocaInst>(Marker->getArgOperand(0));
  return dyn_cast<AllocaInst>(&I);
}

static bool isBodyLocal(const Value *Address) {
  const auto *Local = dyn_cast<AllocaInst>(getUnderlyingObject(Address));
  return Local && Local->hasMetadata(BodyLocalMD);
}

/// Makes \p Destructor run where \p Alive is set and \p Wanted holds.
static void guard(CallBase &Destructor, AllocaInst &Alive, Value *Wanted) {
  IRBuilder<> B(&Destructor);
  // Volatile, as the flag must stay in memory to outlast the masks.
  Value *Flag = B.CreateLoad(B.getInt8Ty(), &Alive, /*isVolatile=*/true);
  B.CreateStore(B.getInt8(0), &Alive);
  Value *Runs = createConstruct(B, Construct::Implicit, B.getInt1Ty(),
                                B.CreateAnd(B.CreateIsNotNull(Flag), Wanted));
  Destructor.moveBefore(SplitBlockAndInsertIfThen(Runs, &Destructor,
                                                  /*Unreachable=*/false)
                            ->getIterator());
}

BodyObjects::BodyObjects(const LoopBody &Body, AllocaInst &LaneVar)
    : Body(Body), LaneVar(LaneVar) {
  auto Ordinary = ordinaryBlocks(*LaneVar.getFunction());
  Blocks.insert_range(Body.lexical());
  for (unsigned Index = 0; Index < Blocks.size(); ++Index)
    for (BasicBlock *Next : successors(Blocks[Index]))
      if (!Ordinary.contains(Next))
        Blocks.insert(Next);
}

void BodyObjects::findLocals() {
  for (BasicBlock *Block : Body.lexical())
    for (Instruction &I : *Block)
      if (AllocaInst *Local = localDeclaredBy(I))
        Locals.insert(Local);

  // A temporary has no declaration. But Clang allocates in source order, so it
  // comes after every variable that is used ahead of the body.
  Function &F = *LaneVar.getFunction();
  SmallPtrSet<const BasicBlock *, 32> Before(
      from_range, make_pointer_range(make_range(
                      F.begin(), Body.core().front()->getIterator())));
  auto BlockOf = [](User *U) { return cast<Instruction>(U)->getParent(); };
  for (Instruction &I : reverse(F.getEntryBlock())) {
    auto *Local = dyn_cast<AllocaInst>(&I);
    if (!Local || Local->hasMetadata(AliveFlagMD))
      continue;
    if (any_of(Local->users(),
               [&](User *U) { return Before.contains(BlockOf(U)); }))
      break;
    if (any_of(Local->users(),
               [&](User *U) { return Body.isCore(BlockOf(U)); }) &&
        all_of(Local->users(),
               [&](User *U) { return Blocks.contains(BlockOf(U)); }))
      Locals.insert(Local);
  }
}

SmallVector<CallBase *> BodyObjects::calls() const {
  SmallVector<CallBase *> Calls;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (isa<CallBase>(I) && !isa<IntrinsicInst>(I) && !constructOf(&I))
        Calls.push_back(cast<CallBase>(&I));
  return Calls;
}

/// Even if the arguments of \p Call are the same in every lane.
CallBase *BodyObjects::runInEachLane(CallBase &Call) const {
  SmallVector<OperandBundleDef> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);
  Bundles.emplace_back(
      PerLaneBundle.str(),
      IRBuilder<>(&Call).CreateLoad(LaneVar.getAllocatedType(), &LaneVar));
  CallBase *PerLane = CallBase::Create(&Call, Bundles, Call.getIterator());
  PerLane->copyMetadata(Call);
  Call.replaceAllUsesWith(PerLane);
  Call.eraseFromParent();
  return PerLane;
}

/// A flag that each use of \p Object sets, and its destructor clears.
AllocaInst *BodyObjects::trackLife(AllocaInst &Object) const {
  IRBuilder<> B(Object.getContext());
  AllocaInst *Alive = Body.createVariable(B.getInt8Ty());
  setFlag(*Alive, AliveFlagMD);
  B.SetInsertPointPastAllocas(Object.getFunction());
  B.CreateStore(B.getInt8(0), Alive);
  for (BasicBlock *Block : Body.core())
    for (Instruction &I : *Block)
      if (!isa<PHINode>(I) && is_contained(I.operand_values(), &Object)) {
        auto *Call = dyn_cast<CallBase>(&I);
        B.SetInsertPoint(&I);
        B.CreateStore(B.getInt8(!Call || !destroyedBy(*Call)), Alive);
      }
  return Alive;
}

void BodyObjects::separate(block::DimSet Dims, const Sources &Functions) {
  findLocals();
  for (AllocaInst *Local : Locals)
    addBodyDims(*Local, Dims);
  for (CallBase *Call : calls())
    if (auto *Object = dyn_cast_if_present<AllocaInst>(destroyedBy(*Call));
        Object && Locals.contains(Object))
      Objects.try_emplace(Object);

  for (CallBase *Call : calls()) {
    BasicBlock *Block = Call->getParent();
    if (Body.isCore(Block)) {
      // A static local is made once, whichever temporaries that takes.
      if (isa_and_nonnull<GlobalVariable>(constructedBy(*Call)))
        continue;
      bool Allocates =
          Functions.mayAllocate(*Call) &&
          (Call->getType()->isPointerTy() || any_of(Call->args(), isBodyLocal));
      if (Allocates)
        setFlag(*Call, OutOfLineMD);
      if (Allocates || any_of(Call->args(), [&](Value *Arg) {
            return Objects.contains(getUnderlyingObject(Arg));
          }))
        runInEachLane(*Call);
      continue;
    }
    auto *Found = Objects.find(destroyedBy(*Call));
    if (Found == Objects.end() || !isa<CallInst>(Call))
      continue;
    auto &[Object, Life] = *Found;
    if (!Life.Alive)
      Life.Alive = trackLife(*cast<AllocaInst>(Object));
    // The object stays in memory, where each lane's is as that lane left it. In
    // registers, it would be undone or merged with what the other lanes did.
    setFlag(*Call, OutOfLineMD);
    if (Body.isExitPath(Block))
      Life.Destructor = Call;
    else
      guard(*runInEachLane(*Call), *Life.Alive,
            ConstantInt::getTrue(Block->getContext()));
  }
}

void BodyObjects::emitDestruction(IRBuilderBase &B, Value *Abandoned) const {
  Instruction *End = B.CreateUnreachable();
  // The latest object first.
  for (Instruction &Object : reverse(End->getFunction()->getEntryBlock())) {
    auto [Destructor, Alive] = Objects.lookup(&Object);
    if (!Destructor)
      continue;
    auto *Copy = cast<CallBase>(Destructor->clone());
    Copy->insertBefore(End->getIterator());
    guard(*runInEachLane(*Copy), *Alive, Abandoned);
  }
  B.SetInsertPoint(End->getParent());
  End->eraseFromParent();
}

} // namespace lanewise::ripple
