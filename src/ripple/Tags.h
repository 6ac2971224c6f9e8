/// \file
/// Metadata that carries facts about the source from one stage to a later one.
/// None of it outlives the pass.

#ifndef LANEWISE_RIPPLE_TAGS_H
#define LANEWISE_RIPPLE_TAGS_H

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

namespace lanewise::ripple {

/// On a local declared in the body of annotated loops. Holds their dimensions.
inline constexpr llvm::StringLiteral BodyLocalMD = "lanewise.body_local";
/// On a local of an inlined plain function.
inline constexpr llvm::StringLiteral CalleeLocalMD = "lanewise.callee_local";
/// On a flag that is set in the lanes where an object of an iteration is alive.
inline constexpr llvm::StringLiteral AliveFlagMD = "lanewise.alive_flag";
/// On a stack slot that carries a value to an exception handler.
inline constexpr llvm::StringLiteral HandlerSlotMD = "lanewise.handler_slot";

/// On a call: a node that identifies it in every copy of its function.
inline constexpr llvm::StringLiteral CallSiteMD = "lanewise.site";
/// On what came from inlining a plain function: a node for that one inlining,
/// whose operand is the call site.
inline constexpr llvm::StringLiteral PlainCallMD = "lanewise.plain_call";
/// On a call that must not be inlined.
inline constexpr llvm::StringLiteral OutOfLineMD = "lanewise.out_of_line";
/// On a call that was an invoke: a node for its handler.
inline constexpr llvm::StringLiteral UnwindsToMD = "lanewise.unwinds_to";
/// On what came from a function that InlineChecks.h inlined, and on a `leave`
/// whose exit is not written in the loop's body.
inline constexpr llvm::StringLiteral FromCheckMD = "lanewise.from_check";
/// On a call ahead of which the checks that its callee begins with are made.
inline constexpr llvm::StringLiteral CheckedMD = "lanewise.checked";

inline constexpr std::array AllTags{
    CheckedMD,     FromCheckMD,   AliveFlagMD, OutOfLineMD, BodyLocalMD,
    CalleeLocalMD, HandlerSlotMD, CallSiteMD,  PlainCallMD, UnwindsToMD};

/// An operand bundle that makes a call run in the lanes of its operands.
inline constexpr llvm::StringLiteral PerLaneBundle = "lanewise.per_lane";

inline void setNumber(llvm::Instruction &I, llvm::StringRef Tag,
                      uint64_t Number) {
  llvm::LLVMContext &Context = I.getContext();
  I.setMetadata(
      Tag, llvm::MDNode::get(
               Context, llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(
                            llvm::Type::getInt64Ty(Context), Number))));
}

/// 0 if \p I does not have the tag.
inline uint64_t numberOf(const llvm::Instruction &I, llvm::StringRef Tag) {
  const llvm::MDNode *Node = I.getMetadata(Tag);
  return Node ? llvm::mdconst::extract<llvm::ConstantInt>(Node->getOperand(0))
                    ->getZExtValue()
              : 0;
}

inline void addBodyDims(llvm::AllocaInst &Local, unsigned Dims) {
  setNumber(Local, BodyLocalMD, numberOf(Local, BodyLocalMD) | Dims);
}

inline void setFlag(llvm::Instruction &I, llvm::StringRef Tag) {
  I.setMetadata(Tag, llvm::MDNode::get(I.getContext(), {}));
}

/// Whether each lane has its own \p Local as far as the programmer can tell.
inline bool belongsToLane(const llvm::AllocaInst &Local) {
  return Local.hasMetadata(BodyLocalMD) || Local.hasMetadata(CalleeLocalMD);
}

/// Replaces \p Call by one without the PerLaneBundle, which it returns.
inline llvm::CallBase &dropPerLaneBundle(llvm::CallBase &Call) {
  llvm::CallBase *Bare = llvm::CallBase::removeOperandBundle(
      &Call, Call.getContext().getOrInsertBundleTag(PerLaneBundle)->second,
      Call.getIterator());
  if (Bare != &Call) {
    Bare->copyMetadata(Call);
    Call.replaceAllUsesWith(Bare);
    Call.eraseFromParent();
  }
  return *Bare;
}

} // namespace lanewise::ripple

#endif
