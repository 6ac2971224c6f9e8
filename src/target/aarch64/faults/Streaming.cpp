#include "target/aarch64/faults/Streaming.h"

#include "support/Opaque.h"
#include "support/Vectors.h"
#include "target/aarch64/faults/Extensions.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::aarch64 {

namespace {

constexpr unsigned Lanes = 16;

bool isAffectedMask(const Value *V) {
  return V->getType() ==
         FixedVectorType::get(Type::getInt1Ty(V->getContext()), Lanes);
}

void replaceCast(Instruction &Cast) {
  Value *Mask = Cast.getOperand(0);
  for (User *U : make_early_inc_range(Cast.users()))
    if (auto *Test = dyn_cast<ICmpInst>(U);
        Test && Cast.getType()->isIntegerTy())
      if (Value *Holds = asReduction(*Test, Mask)) {
        Test->replaceAllUsesWith(Holds);
        Test->eraseFromParent();
      }
  if (!Cast.use_empty()) {
    IRBuilder<> B(&Cast);
    SmallVector<Constant *, Lanes> Weights;
    for (unsigned Lane : seq(Lanes))
      Weights.push_back(B.getInt16(1U << Lane));
    Constant *Set = ConstantVector::get(Weights);
    Value *Bits = B.CreateOrReduce(
        B.CreateSelect(Mask, Set, Constant::getNullValue(Set->getType())));
    Cast.replaceAllUsesWith(B.CreateBitCast(Bits, Cast.getType()));
  }
  Cast.eraseFromParent();
}

bool avoidMaskCasts(Function &F) {
  SmallVector<Instruction *> Casts;
  for (Instruction &I : instructions(F))
    if (isa<BitCastInst>(I) && isAffectedMask(I.getOperand(0)))
      Casts.push_back(&I);
  for (Instruction *Cast : Casts)
    replaceCast(*Cast);
  return !Casts.empty();
}

/// The back end inserts nothing for a splat. But it makes that of a mask's bits
/// by joining copies of the mask, which may come to sixteen lanes.
bool startsPlainSplat(Instruction &I) {
  Value *Mask = nullptr;
  return match(&I, m_InsertElt(m_Undef(), m_Value(), m_Zero())) &&
         !(match(I.getOperand(1), m_BitCast(m_Value(Mask))) &&
           Mask->getType()->isIntOrIntVectorTy(1));
}

/// The back end makes loads out of other operations, so any scalar is hidden.
bool hideInsertedScalars(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isa<InsertElementInst>(I) || !isa<FixedVectorType>(I.getType()) ||
        !is_contained({8U, 16U, 32U, 64U}, elementBits(&I)) ||
        isa<Constant>(I.getOperand(1)) || startsPlainSplat(I))
      continue;
    IRBuilder<> B(&I);
    I.setOperand(1, opaqueCopy(B, I.getOperand(1)));
    Changed = true;
  }
  return Changed;
}

} // namespace

Value *asReduction(ICmpInst &Test, Value *Mask) {
  bool Any = match(Test.getOperand(1), m_Zero());
  if (!Test.isEquality() || !(Any || match(Test.getOperand(1), m_AllOnes())))
    return nullptr;
  IRBuilder<> B(&Test);
  Value *Holds = Any ? B.CreateOrReduce(Mask) : B.CreateAndReduce(Mask);
  return Any == Test.isTrueWhenEqual() ? B.CreateNot(Holds) : Holds;
}

bool avoidStreamingFaults(Function &F, FunctionAnalysisManager &AM) {
  // The back end would do this itself, and make more of these forms.
  bool Changed = !ScalarizeMaskedMemIntrinPass().run(F, AM).areAllPreserved();
  Changed |= avoidMaskCasts(F);
  Changed |= hideInsertedScalars(F);
  Changed |= hideDeinterleaving(F, *Target::of(F, AM));
  return Changed;
}

} // namespace lanewise::aarch64
