#include "ripple/prepare/Origins.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

static SmallVector<const Value *> objectsAt(const Value *Address) {
  SmallVector<const Value *> Objects;
  if (Address->getType()->isPointerTy())
    getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

SmallVector<const AllocaInst *, 2> localsAt(const Value *Address) {
  SmallVector<const AllocaInst *, 2> Locals;
  for (const Value *Object : objectsAt(Address))
    if (const auto *Local = dyn_cast<AllocaInst>(Object))
      Locals.push_back(Local);
  return Locals;
}

SetVector<const Value *> addressesIn(const AllocaInst &Local) {
  SetVector<const Value *> Addresses;
  Addresses.insert(&Local);
  for (unsigned Index = 0; Index < Addresses.size(); ++Index)
    for (const User *U : Addresses[Index]->users())
      if (isa<GetElementPtrInst, PHINode, SelectInst>(U))
        Addresses.insert(U);
  return Addresses;
}

SetVector<const Value *> originsOf(const Value *Address) {
  SetVector<const Value *> Origins;
  auto Add = [&](const Value *V) {
    // The ABI may pass an address as part of a tuple, or as an integer.
    if (V->getType()->isAggregateType() || isa<PtrToIntInst>(V) ||
        (isa<CallBase>(V) &&
         V->getType() ==
             cast<CallBase>(V)->getDataLayout().getIntPtrType(V->getContext())))
      Origins.insert(V);
    Origins.insert_range(objectsAt(V));
  };
  Add(Address);
  for (unsigned Index = 0; Index < Origins.size(); ++Index) {
    if (const auto *Local = dyn_cast<AllocaInst>(Origins[Index])) {
      for (const Value *Inside : addressesIn(*Local))
        for (const User *U : Inside->users())
          if (storedAddress(*cast<Instruction>(U)) == Inside ||
              (isa<CallBase>(U) && constructedBy(*cast<CallBase>(U)) == Inside))
            Origins.insert(U);
    } else if (const auto *I = dyn_cast<Instruction>(Origins[Index])) {
      for_each(I->operand_values(), Add);
    }
  }
  return Origins;
}

const Value *storedAddress(const Instruction &I) {
  if (const auto *Range = dyn_cast<MemIntrinsic>(&I))
    return Range->getRawDest();
  return isa<StoreInst>(I) ? getLoadStorePointerOperand(&I) : nullptr;
}

enum class Member : uint8_t { Constructor, Destructor, Other };

static Member kindOf(const CallBase &Call) {
  std::string Name = Call.getCalledOperand()->getName().str();
  ItaniumPartialDemangler Parts;
  if (Call.arg_empty() || Parts.partialDemangle(Name.c_str()) ||
      !Parts.isCtorOrDtor())
    return Member::Other;
  return StringRef(demangle(Name)).contains("::~") ? Member::Destructor
                                                   : Member::Constructor;
}

const Value *constructedBy(const CallBase &Call) {
  return Call.hasStructRetAttr() || kindOf(Call) == Member::Constructor
             ? Call.getArgOperand(0)
             : nullptr;
}

Value *destroyedBy(const CallBase &Call) {
  return kindOf(Call) == Member::Destructor ? Call.getArgOperand(0) : nullptr;
}

} // namespace lanewise::ripple
