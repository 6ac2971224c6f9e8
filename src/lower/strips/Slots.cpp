#include "lower/strips/Slots.h"

#include "lower/matrix/Accumulator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#include <map>

using namespace llvm;

namespace lanewise::lower {

namespace {

/// The accesses to one object, by offset.
using Accesses = std::map<int64_t, SmallVector<Instruction *, 2>>;

/// Requires: the address of \p Object does not escape.
bool mayTouch(const Instruction &I, const Value *Object) {
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && isAccumulator(Object) &&
      !Call->onlyAccessesInaccessibleMemOrArgMem() && !isa<IntrinsicInst>(I))
    return true;
  // A call may return a pointer into its argument, and that is no escape.
  SmallSetVector<const User *, 4> Takers;
  Takers.insert(&I);
  for (size_t Next = 0; Next != Takers.size(); ++Next) {
    SmallVector<const Value *> Bases;
    for (const Value *Operand : Takers[Next]->operand_values())
      if (Operand->getType()->isPointerTy())
        getUnderlyingObjects(Operand, Bases, nullptr, /*MaxLookup=*/0);
    if (is_contained(Bases, Object))
      return true;
    for (const Value *Base : Bases)
      if (const auto *Call = dyn_cast<CallBase>(Base))
        Takers.insert(Call);
  }
  return false;
}

/// Fails unless each access to \p Object has a whole slot to itself.
std::optional<Accesses> accessesOf(const Value *Object, const Loop &L) {
  if (isa<AllocaInst>(Object) &&
      PointerMayBeCaptured(Object, /*ReturnCaptures=*/true,
                           /*MaxUsesToExplore=*/UINT16_MAX))
    return std::nullopt;
  const DataLayout &DL = L.getHeader()->getDataLayout();
  Accesses Found;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (!I.mayReadOrWriteMemory() || !mayTouch(I, Object))
        continue;
      Value *Address = getLoadStorePointerOperand(&I);
      if (!Address || !L.isLoopInvariant(Address))
        return std::nullopt;
      int64_t Offset = 0;
      Value *Base = GetPointerBaseWithConstantOffset(Address, Offset, DL);
      if (auto *Local = dyn_cast<IntrinsicInst>(Base);
          Local && Local->getIntrinsicID() == Intrinsic::threadlocal_address)
        Base = Local->getArgOperand(0);
      if (Base != Object)
        return std::nullopt;
      Found[Offset].push_back(&I);
    }

  uint64_t Size = 0;
  if (const auto *Local = dyn_cast<AllocaInst>(Object);
      Local && !getObjectSize(Local, Size, DL, nullptr))
    return std::nullopt;
  int64_t End = 0;
  for (const auto &[Offset, Users] : Found) {
    Type *Ty = getLoadStoreType(Users.front());
    if (Offset < End || Ty->isScalableTy() ||
        any_of(Users, [&](Value *I) { return getLoadStoreType(I) != Ty; }))
      return std::nullopt;
    End = Offset + static_cast<int64_t>(DL.getTypeStoreSize(Ty));
  }
  if (isa<AllocaInst>(Object) && std::cmp_greater(End, Size))
    return std::nullopt;
  return Found;
}

/// Makes \p Users access a new local instead, which it returns.
AllocaInst *redirect(ArrayRef<Instruction *> Users, Loop &L, Slot &Copies) {
  Instruction *First = Users.front();
  Type *Ty = getLoadStoreType(First);
  Value *Address = getLoadStorePointerOperand(First);
  Align Alignment = Address->getPointerAlignment(First->getDataLayout());
  IRBuilder<> B(First->getContext());
  B.SetInsertPointPastAllocas(First->getFunction());
  AllocaInst *Local = B.CreateAlloca(Ty);

  B.SetInsertPoint(L.getLoopPreheader()->getTerminator());
  Copies.Before = B.CreateAlignedLoad(Ty, Address, Alignment);
  B.CreateStore(Copies.Before, Local);
  B.SetInsertPoint(L.getUniqueExitBlock()->getFirstInsertionPt());
  Copies.After =
      B.CreateAlignedStore(B.CreateLoad(Ty, Local), Address, Alignment);
  for (Instruction *I : Users)
    I->replaceUsesOfWith(getLoadStorePointerOperand(I), Local);
  return Local;
}

} // namespace

bool writesSlot(const Instruction &I, const Loop &L) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  if (!Store || !Store->isSimple() ||
      !L.isLoopInvariant(Store->getPointerOperand()))
    return false;
  const Value *Object = getUnderlyingObject(Store->getPointerOperand());
  return isAccumulator(Object) || isa<AllocaInst>(Object);
}

SmallVector<Slot> promoteSlots(Loop &L, DominatorTree &Tree) {
  MapVector<const Value *, Accesses> Objects;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      auto *Store = dyn_cast<StoreInst>(&I);
      const Value *Object =
          Store ? getUnderlyingObject(Store->getPointerOperand()) : nullptr;
      if (!Object || Objects.contains(Object))
        continue;
      std::optional<Accesses> Found = accessesOf(Object, L);
      if (!Found)
        return {};
      Objects[Object] = std::move(*Found);
    }

  SmallVector<Slot> Slots;
  SmallVector<AllocaInst *> Locals;
  for (const Accesses &Object : make_second_range(Objects))
    for (ArrayRef<Instruction *> Users : make_second_range(Object))
      Locals.push_back(redirect(Users, L, Slots.emplace_back()));
  PromoteMemToReg(Locals, Tree);
  return Slots;
}

} // namespace lanewise::lower
