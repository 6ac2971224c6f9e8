#include "target/riscv/Faults.h"

#include "lower/ShortFloats.h"
#include "support/Jumps.h"
#include "support/Marks.h"
#include "support/Vectors.h"
#include "target/Target.h"
#include "target/generic/SignedZeros.h"
#include "target/generic/StackRestores.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::riscv {

namespace {

/// Gives a value to the lanes that have none on the way to \p Operands.
void defineLanes(SmallVector<Use *> Operands) {
  SmallPtrSet<Value *, 16> Seen;
  while (!Operands.empty()) {
    Use &U = *Operands.pop_back_val();
    if (!isa<FixedVectorType>(U->getType()))
      continue;
    if (PatternMatch::match(U.get(), PatternMatch::m_Undef()))
      U = Constant::getNullValue(U->getType());
    else if (auto *Known = dyn_cast<ConstantVector>(U))
      U = Constant::replaceUndefsWith(
          Known, Constant::getNullValue(U->getType()->getScalarType()));
    if (!isa<Instruction>(U) || isa<CallBase, LoadInst>(U) ||
        getSplatValue(U) || !Seen.insert(U).second)
      continue;
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(U)) {
      SmallVector<int> Mask(Shuffle->getShuffleMask());
      replace(Mask, PoisonMaskElem, 0);
      Shuffle->setShuffleMask(Mask);
    }
    append_range(Operands,
                 make_pointer_range(cast<Instruction>(U)->operands()));
  }
}

/// Bytes are always aligned.
void maskAsBytes(IntrinsicInst &Access) {
  bool IsStore = Access.getIntrinsicID() == Intrinsic::masked_store;
  Value *Data = Access.getArgOperand(IsStore ? 0 : 2);
  Value *Address = Access.getArgOperand(IsStore);
  auto *Ty = dyn_cast<FixedVectorType>(Data->getType());
  const DataLayout &DL = Access.getDataLayout();
  if (!Ty || !DL.typeSizeEqualsStoreSize(Ty->getElementType()) ||
      Access.getParamAlign(IsStore).valueOrOne() >=
          DL.getTypeStoreSize(Ty->getElementType()))
    return;
  IRBuilder<> B(&Access);
  Type *Numbers = Ty->isPtrOrPtrVectorTy() ? DL.getIntPtrType(Ty)
                                           : VectorType::getInteger(Ty);
  Value *Mask = B.CreateIsNotNull(asIntegers(
      B, B.CreateSExt(Access.getArgOperand(1 + IsStore), Numbers), 8));
  Value *Bytes = asIntegers(B, B.CreateBitOrPointerCast(Data, Numbers), 8);
  if (IsStore) {
    B.CreateMaskedStore(Bytes, Address, Align(1), Mask);
  } else {
    Bytes =
        B.CreateMaskedLoad(Bytes->getType(), Address, Align(1), Mask, Bytes);
    Access.replaceAllUsesWith(
        B.CreateBitOrPointerCast(B.CreateBitCast(Bytes, Numbers), Ty));
  }
  Access.eraseFromParent();
}

bool reducesScalable(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getType()->isBFloatTy() &&
         any_of(Call->args(),
                [](const Value *V) { return V->getType()->isScalableTy(); });
}

} // namespace

PreservedAnalyses AvoidFaultsPass::run(Function &F, FunctionAnalysisManager &) {
  // Plain code meets these as well.
  bool Changed = keepSignsOfZeros(F);
  Changed |= lower::lowerShortFloats(F, Type::getBFloatTy(F.getContext()),
                                     reducesScalable);
  if (!isVectorized(F))
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  SmallVector<Use *> Scattered;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I);
        Call && Call->getIntrinsicID() == Intrinsic::masked_scatter)
      Scattered.append(
          {&Call->getArgOperandUse(0), &Call->getArgOperandUse(1)});
  defineLanes(std::move(Scattered));
  if (hasFeature(F, "+zve32x") && !hasFeature(F, "+unaligned-vector-mem"))
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Call = dyn_cast<IntrinsicInst>(&I);
          Call &&
          is_contained({Intrinsic::masked_load, Intrinsic::masked_store},
                       Call->getIntrinsicID()))
        maskAsBytes(*Call);
  pinStackRestores(F);
  if (any_of(instructions(F), mayJump))
    F.addFnAttr("frame-pointer", "all");
  return PreservedAnalyses::none();
}

} // namespace lanewise::riscv
