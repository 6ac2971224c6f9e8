#include "ripple/prepare/Locals.h"

#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/prepare/Origins.h"
#include "ripple/prepare/OutPointers.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

using block::DimSet;
using block::Shape;

namespace {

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
    return block::AllDims;
  DimSet Dims = numberOf(Local, BodyLocalMD);
  return Dims != 0 && !isIndexedById(Local) ? Dims : 0;
}

} // namespace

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
    if (auto Plan = Facts.Calls.find(&I); Plan != Facts.Calls.end())
      Run = Plan->second.Run;
    MaskShape Mask = Facts.Masks.lookup(&I);
    Shape Apart = Run | Mask.Written;
    auto Separate = [&](const Value *Object) {
      if (const auto *Local = dyn_cast<AllocaInst>(Object);
          Local && belongsToLane(*Local))
        Needs.emplace_back(Local, Apart.only(OwnDims(Local)));
    };

    if (const Value *Address = storedAddress(I)) {
      auto Locals = localsAt(Address);
      for (const AllocaInst *Local : Locals)
        Needs.emplace_back(Local,
                           Local->hasMetadata(AliveFlagMD)
                               ? Mask.All
                               : Apart.only(OwnDims(Local)) |
                                     Run.without(Facts.Lanes[Address].dims()));
      if (Locals.empty() && !Apart.isScalar())
        for_each(originsOf(Address), Separate);
    } else if (const auto *Call = dyn_cast<CallBase>(&I);
               Call && !constructOf(Call) && !Apart.isScalar()) {
      for (auto [Local, IsResult] : localsWrittenBy(*Call, Functions)) {
        if (IsResult)
          Needs.emplace_back(Local, Run);
        Separate(Local);
      }
      // The callee may follow the addresses that it finds in its arguments.
      for (const Value *Arg : Call->args())
        if (!Call->onlyReadsMemory() && !isa<IntrinsicInst>(Call))
          for (const Value *Object : originsOf(Arg))
            if (!is_contained(localsAt(Arg), Object))
              Separate(Object);
    }
  }
  for (auto &[Local, Copies] : Needs)
    Visit(*Local, Copies);
}

} // namespace lanewise::ripple
