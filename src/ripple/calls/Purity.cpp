/// \file
/// Infers purity from IR that no optimizer has seen, so that the answer is the
/// same at every level.

#include "ripple/calls/Purity.h"

#include "ripple/Constructs.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {
namespace {

class PurityCheck {
public:
  PurityCheck(const Function &Root,
              const SmallPtrSetImpl<const Value *> &Vectors)
      : Root(Root), Vectors(Vectors) {}

  bool isHarmless(const Function &Fn);

private:
  bool isHarmless(const Instruction &I);
  bool isHarmless(const CallBase &Call);
  bool isPrivate(const Value *Pointer) const;

  const Function &Root;
  const SmallPtrSetImpl<const Value *> &Vectors;
  /// Each of these passes, or the whole check fails. So does a recursive call.
  SmallPtrSet<const Function *, 8> Visited;
};

} // namespace

/// The value that \p Load reads, if it is from a variable assigned only once,
/// such as the copy that Clang makes of a parameter.
static const Value *onlyValueOf(const LoadInst &Load) {
  const auto *Variable = dyn_cast<AllocaInst>(Load.getPointerOperand());
  if (!Variable)
    return nullptr;
  const Value *Stored = nullptr;
  for (const User *U : Variable->users()) {
    if (isa<LoadInst, LifetimeIntrinsic>(U))
      continue;
    const auto *Store = dyn_cast<StoreInst>(U);
    if (!Store || Stored || Store->getValueOperand() == Variable)
      return nullptr;
    Stored = Store->getValueOperand();
  }
  return Stored;
}

bool PurityCheck::isPrivate(const Value *Pointer) const {
  SmallPtrSet<const Value *, 4> Seen;
  while (Pointer && Seen.insert(Pointer).second) {
    const Value *Object = getUnderlyingObject(Pointer);
    // A callee's pointers are checked where it is called.
    if (const auto *Param = dyn_cast<Argument>(Object))
      return Vectors.contains(Param) || Param->getParent() != &Root;
    const auto *Load = dyn_cast<LoadInst>(Object);
    if (!Load)
      return isa<AllocaInst>(Object) || constructOf(Object) == Construct::Block;
    Pointer = onlyValueOf(*Load);
  }
  return false;
}

bool PurityCheck::isHarmless(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (constructOf(&Call))
    return true;
  if (const auto *Marker = dyn_cast<IntrinsicInst>(&Call))
    if (Marker->isAssumeLikeIntrinsic() || isa<InstrProfInstBase>(Marker))
      return true;
  if (const auto *Copy = dyn_cast<MemTransferInst>(&Call))
    return isPrivate(Copy->getDest()) &&
           (isPrivate(Copy->getSource()) || isa<Constant>(Copy->getSource()));
  if (Call.doesNotAccessMemory() && Call.doesNotThrow())
    return true;
  if (any_of(Call.args(), [&](const Value *Arg) {
        return Arg->getType()->isPointerTy() && !isPrivate(Arg);
      }))
    return false;
  return (Call.onlyAccessesArgMemory() && Call.doesNotThrow()) ||
         (Callee && isHarmless(*Callee));
}

bool PurityCheck::isHarmless(const Instruction &I) {
  if (I.hasMetadata(LLVMContext::MD_nosanitize))
    return true;
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return isHarmless(*Call);
  if (const Value *Pointer = getLoadStorePointerOperand(&I))
    return isPrivate(Pointer) ||
           (isa<LoadInst>(I) && isa<Constant>(Pointer) && !I.isVolatile());
  if (I.isIntDivRem())
    return isSafeToSpeculativelyExecute(&I);
  return !I.mayReadOrWriteMemory() && !I.mayThrow();
}

bool PurityCheck::isHarmless(const Function &Fn) {
  if (Fn.isDeclaration())
    return Fn.doesNotAccessMemory();
  return !Visited.insert(&Fn).second ||
         all_of(instructions(Fn),
                [&](const Instruction &I) { return isHarmless(I); });
}

bool isHarmless(const Function &Fn,
                const SmallPtrSetImpl<const Value *> &Vectors) {
  return PurityCheck(Fn, Vectors).isHarmless(Fn);
}

} // namespace lanewise::ripple
