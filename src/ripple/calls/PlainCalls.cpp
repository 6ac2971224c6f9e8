#include "ripple/calls/PlainCalls.h"

#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/prepare/Origins.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

using block::Shape;

namespace {

/// Whether \p I, in a call of shape \p Call, does what the order or the number
/// of the calls would show in.
bool isSharedEffect(const Instruction &I, const Shape &Call,
                    const Inferred &Facts) {
  if (const Value *Address = storedAddress(I); Address && !I.isVolatile()) {
    // A local that has copies is no longer shared.
    auto Locals = localsAt(Address);
    bool IsOwn =
        !Locals.empty() && all_of(Locals, [&](const AllocaInst *Local) {
          return belongsToLane(*Local) || Local->hasMetadata(HandlerSlotMD) ||
                 !Facts.Lanes[Local].isScalar();
        });
    return !IsOwn && (Call.dims() & ~Facts.Lanes[Address].dims()) != 0;
  }
  if (const auto *Known = dyn_cast<IntrinsicInst>(&I);
      Known &&
      (Known->isAssumeLikeIntrinsic() || isa<ConstrainedFPIntrinsic>(Known) ||
       is_contained(
           {Intrinsic::prefetch, Intrinsic::stacksave, Intrinsic::stackrestore},
           Known->getIntrinsicID())))
    return false;
  return I.mayWriteToMemory() && !constructOf(&I) &&
         !Facts.Calls.contains(&I) &&
         !I.hasMetadata(LLVMContext::MD_nosanitize);
}

bool isNoReturn(const Instruction &I) {
  return isa<CallBase>(I) && cast<CallBase>(I).doesNotReturn();
}

} // namespace

bool reviseCalls(const Function &F, const Inferred &Facts,
                 const Candidates &Vectors, CallChoices &Choices) {
  bool Changed = false;
  DenseMap<const MDNode *, Shape> Calls;
  for (const Instruction &I : instructions(F)) {
    if (const MDNode *Plain = I.getMetadata(PlainCallMD))
      for (const Value *Operand : I.operand_values())
        Calls[Plain] = Calls[Plain] | Facts.Lanes[Operand];
    if (const auto *Call = dyn_cast<CallBase>(&I);
        Call && definedCallee(*Call) && !Facts.Lanes[Call].isScalar() &&
        !Facts.Calls.contains(Call) && Vectors.anyNamedFor(I))
      Changed |= Choices.NoCandidate.insert(I.getMetadata(CallSiteMD)).second;
  }
  if (Changed)
    return true;

  // A call that aborts or throws happens once, however many lanes make it.
  for (const Instruction &I : instructions(F))
    if (const MDNode *Plain = I.getMetadata(PlainCallMD);
        Plain && !Calls[Plain].isScalar() && !isNoReturn(I) &&
        isSharedEffect(I, Calls[Plain], Facts))
      Changed |=
          Choices.LaneByLane.insert(cast<MDNode>(Plain->getOperand(0))).second;
  return Changed;
}

} // namespace lanewise::ripple
