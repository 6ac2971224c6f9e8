#include "target/riscv/Faults.h"

#include "support/Jumps.h"
#include "support/Marks.h"
#include "target/generic/SignedZeros.h"
#include "target/generic/StackRestores.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::riscv {

namespace {

/// Gives a value to the lanes that have none on the way to \p U.
void defineLanes(Use &U, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 6;
  if (!isa<FixedVectorType>(U->getType()) || Depth > MaxDepth)
    return;
  if (auto *Known = dyn_cast<Constant>(U)) {
    U = isa<UndefValue>(Known)
            ? Constant::getNullValue(U->getType())
            : Constant::replaceUndefsWith(
                  Known, Constant::getNullValue(U->getType()->getScalarType()));
  } else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(U)) {
    SmallVector<int> Mask(Shuffle->getShuffleMask());
    replace(Mask, PoisonMaskElem, 0);
    Shuffle->setShuffleMask(Mask);
  } else if (isa<GetElementPtrInst, CastInst, BinaryOperator, SelectInst,
                 FreezeInst>(U)) {
    for (Use &Operand : cast<Instruction>(U)->operands())
      defineLanes(Operand, Depth + 1);
  }
}

} // namespace

PreservedAnalyses AvoidFaultsPass::run(Function &F, FunctionAnalysisManager &) {
  if (!isVectorized(F))
    return PreservedAnalyses::all();
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && Call->getIntrinsicID() == Intrinsic::masked_scatter)
      for (unsigned Index : {0, 1})
        defineLanes(Call->getArgOperandUse(Index));
  keepSignsOfZeros(F);
  pinStackRestores(F);
  if (any_of(instructions(F), mayJump))
    F.addFnAttr("frame-pointer", "all");
  return PreservedAnalyses::none();
}

} // namespace lanewise::riscv
