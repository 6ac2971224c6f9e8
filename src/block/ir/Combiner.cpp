#include "block/ir/Combiner.h"

#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::block {

static constexpr StringLiteral IntrinsicPrefix = "llvm.vector.reduce.";

std::optional<Combiner> Combiner::named(StringRef Name) {
  Intrinsic::ID ID =
      Intrinsic::lookupIntrinsicID((IntrinsicPrefix + Name).str());
  return ID ? std::optional(Combiner{.Reduction = ID}) : std::nullopt;
}

StringRef Combiner::name() const {
  return Intrinsic::getBaseName(Reduction).drop_front(IntrinsicPrefix.size());
}

Constant *Combiner::neutral(Type *Element) const {
  return cast<Constant>(getReductionIdentity(Reduction, Element, Flags));
}

Value *Combiner::combine(IRBuilderBase &B, Value *Left, Value *Right) const {
  Intrinsic::ID MinMax = Intrinsic::not_intrinsic;
  switch (Reduction) {
  case Intrinsic::vector_reduce_fminimum:
    MinMax = Intrinsic::minimum;
    break;
  case Intrinsic::vector_reduce_fmaximum:
    MinMax = Intrinsic::maximum;
    break;
  default:
    unsigned Opcode = getArithmeticReductionInstruction(Reduction);
    if (Instruction::isBinaryOp(Opcode))
      return B.CreateBinOp(static_cast<Instruction::BinaryOps>(Opcode), Left,
                           Right);
    MinMax = getMinMaxReductionIntrinsicOp(Reduction);
  }
  return B.CreateBinaryIntrinsic(MinMax, Left, Right);
}

} // namespace lanewise::block
