#include "target/aarch64/passes/WideSVE.h"

#include "target/aarch64/Registers.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::aarch64 {

using namespace PatternMatch;

namespace {

bool hasWholeRegisters(const Value *V, unsigned Lanes) {
  return isa<FixedVectorType>(V->getType()) && widthOf(V) % Lanes == 0;
}

Value *saturate(SaturatingInst &Call, const Target &Machine) {
  unsigned Lanes = Machine.lanesOf(Call.getType()->getScalarType());
  if (!hasWholeRegisters(&Call, Lanes) ||
      !is_contained({8U, 16U, 32U, 64U}, elementBits(&Call)))
    return nullptr;
  IRBuilder<> B(&Call);
  SmallVector<Value *, 4> Parts;
  for (unsigned First = 0; First < widthOf(&Call); First += Lanes) {
    Value *Left = toScalable(B, sliceOf(B, Call.getLHS(), First, Lanes));
    Value *Right = toScalable(B, sliceOf(B, Call.getRHS(), First, Lanes));
    Parts.push_back(fromScalable(
        B, B.CreateBinaryIntrinsic(Call.getIntrinsicID(), Left, Right), Lanes));
  }
  return join(B, Parts);
}

Value *countLanes(Instruction &I, const Target &Machine) {
  Value *Mask = nullptr;
  if (!match(&I, m_Intrinsic<Intrinsic::ctpop>(m_BitCast(m_Value(Mask)))) ||
      !I.getType()->isIntegerTy() || elementBits(Mask) != 1 ||
      !has_single_bit(elementBits(&I)) || !hasWholeRegisters(Mask, 4))
    return nullptr;
  IRBuilder<> B(&I);
  // The mask is cheapest in lanes like those that were compared.
  Type *Element = B.getInt8Ty();
  if (auto *Compare = dyn_cast<CmpInst>(Mask))
    if (unsigned Bits = elementBits(Compare->getOperand(0));
        is_contained({16U, 32U, 64U}, Bits))
      Element = B.getIntNTy(Bits);
  unsigned Lanes = std::min(widthOf(Mask), Machine.lanesOf(Element));
  Value *Total = B.getInt64(0);
  for (unsigned First = 0; First < widthOf(Mask); First += Lanes) {
    Value *Part =
        toPredicate(B, sliceOf(B, Mask, First, Lanes), Element, Lanes);
    Total = B.CreateAdd(Total, countActive(B, Part));
  }
  return B.CreateZExtOrTrunc(Total, I.getType());
}

} // namespace

bool useWideSVE(Function &F, const Target &Machine) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Saturating = dyn_cast<SaturatingInst>(&I);
    if (Value *New = Saturating ? saturate(*Saturating, Machine)
                                : countLanes(I, Machine)) {
      I.replaceAllUsesWith(New);
      I.eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}

} // namespace lanewise::aarch64
