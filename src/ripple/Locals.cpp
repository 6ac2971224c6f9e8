#include "ripple/Locals.h"

#include "ripple/Constructs.h"
#include "ripple/OutPointers.h"
#include "ripple/Tags.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

using simd::DimSet;
using simd::Shape;

namespace {

/// \p Local, and the addresses that are computed from it.
SetVector<const Value *> addressesIn(const AllocaInst &Local) {
  SetVector<const Value *> Addresses;
  Addresses.insert(&Local);
  for (unsigned Index = 0; Index < Addresses.size(); ++Index)
    for (const User *U : Addresses[Index]->users())
      if (isa<GetElementPtrInst, PHINode, SelectInst>(U))
        Addresses.insert(U);
  return Addresses;
}

/// Whether an index into \p Local depends on a `ripple_id`, other than through
/// a load. Its lanes then mean to share it.
bool isIndexedById(const AllocaInst &Local) {
  SetVector<const Value *> Inputs = addressesIn(Local);
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    const auto *I = dyn_cast<Instruction>(Inputs[Index]);
    if (I && constructOf(I) == Construct::Id)
      return true;
    if (I && !isa<LoadInst>(I))
      Inputs.insert_range(I->operand_values());
  }
  return false;
}

/// The dimensions along which each lane is to see \p Local as its own.
DimSet ownDims(const AllocaInst &Local) {
  bool HoldsNativeVector = any_of(Local.users(), [](const User *U) {
    return constructOf(U) == Construct::ToVector ||
           constructOf(U) == Construct::FromVector;
  });
  if (HoldsNativeVector || Local.hasMetadata(HandlerSlotMD))
    return 0;
  if (Local.hasMetadata(CalleeLocalMD) ||
      (VectorType::isValidElementType(Local.getAllocatedType()) &&
       !Local.isArrayAllocation()))
    return simd::AllDims;
  DimSet Dims = numberOf(Local, BodyLocalMD);
  return Dims != 0 && !isIndexedById(Local) ? Dims : 0;
}

} // namespace

SmallVector<const AllocaInst *, 2> localsAt(const Value *Address) {
  SmallVector<const Value *> Objects;
  if (Address->getType()->isPointerTy())
    getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
  SmallVector<const AllocaInst *, 2> Locals;
  for (const Value *Object : Objects)
    if (const auto *Local = dyn_cast<AllocaInst>(Object))
      Locals.push_back(Local);
  return Locals;
}

const Value *storedAddress(const Instruction &I) {
  if (const auto *Range = dyn_cast<MemIntrinsic>(&I))
    return Range->getRawDest();
  return isa<StoreInst>(I) ? getLoadStorePointerOperand(&I) : nullptr;
}

void forEachCopiedLocal(
    Function &F, const Inferred &Facts, Sources &Functions,
    function_ref<void(const AllocaInst &, const Shape &)> Visit) {
  DenseMap<const AllocaInst *, DimSet> Own;
  auto OwnDims = [&](const AllocaInst *Local) {
    auto [Entry, IsNew] = Own.try_emplace(Local);
    return IsNew ? Entry->second = ownDims(*Local) : Entry->second;
  };

  // Visiting changes the shapes, which must stay settled meanwhile.
  SmallVector<std::pair<const AllocaInst *, Shape>> Needs;
  for (const Instruction &I : instructions(F)) {
    Shape Run = Facts.Lanes[&I];
    Shape Mask = Facts.Masks.lookup(&I).Written;
    if (const Value *Address = storedAddress(I)) {
      for (const AllocaInst *Local : localsAt(Address))
        Needs.emplace_back(Local, (Run | Mask).only(OwnDims(Local)) |
                                      Run.without(Facts.Lanes[Address].dims()));
      continue;
    }
    const auto *Call = dyn_cast<CallBase>(&I);
    if (auto Plan = Facts.Calls.find(&I); Plan != Facts.Calls.end())
      Run = Plan->second.Run;
    if (!Call || constructOf(Call) || Run.isScalar())
      continue;
    for (auto [Local, IsResult] : localsWrittenBy(*Call, Functions))
      if (IsResult || belongsToLane(*Local))
        Needs.emplace_back(Local, IsResult ? Run : Run.only(OwnDims(Local)));
  }
  for (auto &[Local, Copies] : Needs)
    Visit(*Local, Copies);
}

} // namespace lanewise::ripple
