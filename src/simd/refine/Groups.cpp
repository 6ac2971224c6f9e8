#include "simd/refine/Groups.h"

#include "simd/Remarks.h"
#include "simd/refine/GroupPlan.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

/// The back end's time grows faster than the number of scalar stores in a basic
/// block. Past these many they are made by loops, which are slower.
constexpr unsigned MaxUnrolledStores = 1024;
constexpr unsigned MaxStoresInFallback = 512;

template <typename Range> SmallVector<Strided> stridedIn(Range &&Code) {
  SmallVector<Strided> Found;
  for (Instruction &I : Code)
    if (std::optional<Strided> Access = Strided::match(I))
      Found.push_back(*Access);
  return Found;
}

/// Runs the instructions from \p First to \p Last if \p Condition holds, and
/// otherwise a copy of them, which it returns.
BasicBlock *addFallback(Value *Condition, Instruction &First,
                        Instruction &Last) {
  BasicBlock *Head = First.getParent();
  BasicBlock *Usual = Head->splitBasicBlock(&First);
  BasicBlock *Tail = Usual->splitBasicBlock(Last.getNextNode());
  ValueToValueMapTy Copies;
  BasicBlock *Rare = CloneBasicBlock(Usual, Copies, "", Head->getParent());
  remapInstructionsInBlocks(Rare, Copies);
  Head->getTerminator()->eraseFromParent();
  IRBuilder<> B(Head);
  B.CreateCondBr(Condition, Usual, Rare,
                 MDBuilder(B.getContext()).createLikelyBranchWeights());

  B.SetInsertPoint(Tail->begin());
  for (Instruction &I : *Usual) {
    if (!I.isUsedOutsideOfBlock(Usual))
      continue;
    PHINode *Merged = B.CreatePHI(I.getType(), 2);
    I.replaceUsesOutsideBlock(Merged, Usual);
    Merged->addIncoming(&I, Usual);
    Merged->addIncoming(Copies[&I], Rare);
  }
  return Rare;
}

void replaceByGather(Strided Access) {
  IRBuilder<> B(&Access.call());
  CallInst *New =
      Access.stored()
          ? B.CreateMaskedScatter(Access.stored(), Access.addresses(),
                                  Access.alignment(), Access.mask())
          : B.CreateMaskedGather(Access.type(), Access.addresses(),
                                 Access.alignment(), Access.mask(),
                                 Constant::getNullValue(Access.type()));
  New->copyMetadata(Access.call());
  Access.call().replaceAllUsesWith(New);
  Access.call().eraseFromParent();
}

enum class Role { Data, Mask, Addresses };
/// Stack memory for the operands of an access, which all accesses share.
using Buffers = DenseMap<std::pair<Role, Type *>, AllocaInst *>;

void replaceByLoop(Strided Access, Buffers &Shared) {
  CallInst &Call = Access.call();
  IRBuilder<> B(&Call);
  auto Stash = [&](Role As, Value *Vector) {
    AllocaInst *&Buffer = Shared[{As, Vector->getType()}];
    if (!Buffer)
      Buffer = IRBuilder<>(&Call.getFunction()->front().front())
                   .CreateAlloca(Vector->getType());
    B.CreateStore(Vector, Buffer);
    return Buffer;
  };
  FixedVectorType *Ty = Access.type();
  Value *Stored = Access.stored();
  Value *Data = Stash(Role::Data, Stored ? Stored : Constant::getNullValue(Ty));
  Value *Active =
      Stash(Role::Mask,
            B.CreateZExt(Access.mask(), Ty->getWithNewType(B.getInt8Ty())));
  Value *Addresses =
      Access.isGuarded() ? Stash(Role::Addresses, Access.addresses()) : nullptr;

  auto [Body, Lane] = SplitBlockAndInsertSimpleForLoop(
      B.getInt64(Access.width()), Call.getIterator());
  LLVMContext &Context = B.getContext();
  Body->getParent()->getTerminator()->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          Context, nullptr, {},
          MDNode::get(Context,
                      MDString::get(Context, "llvm.loop.disable_nonforced"))));
  auto Read = [&](Type *Element, Value *Array) {
    return B.CreateLoad(Element, B.CreateGEP(Element, Array, Lane));
  };
  B.SetInsertPoint(Body);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateIsNotNull(Read(B.getInt8Ty(), Active)), Body, false));
  Type *Element = Ty->getElementType();
  Value *At =
      Addresses
          ? Read(B.getPtrTy(), Addresses)
          : B.CreatePtrAdd(Access.base(),
                           B.CreateMul(Lane, B.getInt64(Access.stride())));
  if (Stored) {
    B.CreateAlignedStore(Read(Element, Data), At, Access.alignment())
        ->copyMetadata(Call);
  } else {
    LoadInst *Loaded = B.CreateAlignedLoad(Element, At, Access.alignment());
    Loaded->copyMetadata(Call);
    B.CreateStore(Loaded, B.CreateGEP(Element, Data, Lane));
    B.SetInsertPoint(&Call);
    Call.replaceAllUsesWith(B.CreateLoad(Ty, Data));
  }
  Call.eraseFromParent();
}

void storeByLoops(const Group &Together, Buffers &Shared) {
  Instruction *Place = Together.Pivot.Access.call().getNextNode();
  for (const Field &Member : Together.Fields)
    Member.Access.call().moveBefore(Place->getIterator());
  for (const Field &Member : Together.Fields)
    replaceByLoop(Member.Access, Shared);
}

/// Leaves those of a fallback's \p Copies that are to run as groups of one.
void lowerFallback(ArrayRef<Strided> Copies, Buffers &Shared) {
  unsigned Stores = 0;
  for (Strided Copy : Copies)
    Stores += Copy.stored() ? Copy.width() : 0;
  for (Strided Copy : Copies)
    if (Stores > MaxStoresInFallback)
      replaceByLoop(Copy, Shared);
    else if (Copy.isGuarded())
      replaceByGather(Copy);
}

SmallVector<Group> formGroups(Function &F, FunctionAnalysisManager &AM,
                              Buffers &Shared) {
  SmallVector<SmallVector<Strided>> Runs;
  for (BasicBlock &Block : F)
    if (SmallVector<Strided> Found = stridedIn(Block); Found.size() > 1)
      Runs.push_back(std::move(Found));
  // What comes before a run may then be used to test it.
  for (ArrayRef<Strided> Run : Runs)
    Run.front().call().getParent()->splitBasicBlock(&Run.front().call());
  AM.invalidate(F, PreservedAnalyses::none());
  SmallVector<GroupPlan> Plans;
  for (ArrayRef<Strided> Run : Runs)
    Plans.push_back(planGroups(Run, AM.getResult<ScalarEvolutionAnalysis>(F),
                               AM.getResult<AAManager>(F)));

  SmallVector<Group> Groups;
  for (auto [Run, Plan] : zip(Runs, Plans)) {
    if (Plan.Condition)
      lowerFallback(stridedIn(*addFallback(Plan.Condition, Run.front().call(),
                                           Run.back().call())),
                    Shared);
    for (Strided Access : Plan.Unguarded)
      Access.assumeGuard();
    append_range(Groups, Plan.Groups);
  }
  return Groups;
}

void reportByLane(Strided Access, Reporter &Remarks) {
  if (Access.stored())
    Remarks.slow(Access.call(), "Scatter",
                 "this store is a scatter: the rest of each record is not "
                 "stored with it");
  else
    Remarks.slow(Access.call(), "Gather",
                 "this load is a gather: the rest of each record is not "
                 "loaded with it");
}

void lowerGroups(ArrayRef<Group> Groups, const Target &Machine,
                 Buffers &Shared) {
  SmallVector<const Group *> Stores;
  for (const Group &Together : Groups)
    if (Together.Pivot.Access.stored())
      Stores.push_back(&Together);
    else
      lowerGroup(Together, Machine);

  MapVector<BasicBlock *, SmallVector<const Group *>> ByLane;
  for (const Group *Together : Stores)
    if (goesByLane(*Together, Machine))
      ByLane[Together->Pivot.Access.call().getParent()].push_back(Together);
    else
      lowerGroup(*Together, Machine);
  for (ArrayRef<const Group *> InBlock : make_second_range(ByLane)) {
    size_t Count = 0;
    for (const Group *Together : InBlock)
      Count += Together->Fields.size() * Together->Pivot.Access.width();
    for (const Group *Together : InBlock)
      if (Count <= MaxUnrolledStores)
        lowerGroup(*Together, Machine);
      else
        storeByLoops(*Together, Shared);
  }
}

} // namespace

bool lowerStridedAccesses(Function &F, FunctionAnalysisManager &AM,
                          const Target &Machine, const char *Pass) {
  // The copies that are made for rare cases are not worth a remark.
  SmallPtrSet<CallInst *, 16> Written;
  for (Strided Access : stridedIn(instructions(F)))
    Written.insert(&Access.call());
  if (Written.empty())
    return false;
  Buffers Shared;
  SmallVector<Group> Groups = formGroups(F, AM, Shared);
  SmallPtrSet<CallInst *, 16> Grouped;
  for (const Group &Together : Groups)
    for (const Field &Member : Together.Fields)
      Grouped.insert(&Member.Access.call());

  for (Strided Access : stridedIn(instructions(F))) {
    if (Grouped.contains(&Access.call()))
      continue;
    if (Access.isGuarded()) {
      replaceByGather(
          stridedIn(*addFallback(Access.guard(), Access.call(), Access.call()))
              .front());
      Access.assumeGuard();
    }
    Field Only{.Access = Access, .Offset = 0};
    Groups.push_back({.Fields = {Only}, .Pivot = Only});
  }
  Reporter Remarks = Pass ? Reporter(F, Pass) : Reporter();
  for (const Group &Together : Groups)
    if (goesByLane(Together, Machine))
      for (const Field &Member : Together.Fields)
        if (Written.contains(&Member.Access.call()))
          reportByLane(Member.Access, Remarks);
  lowerGroups(Groups, Machine, Shared);
  return true;
}

} // namespace lanewise::simd
