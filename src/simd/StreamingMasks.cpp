#include "simd/StreamingMasks.h"

#include "simd/Target.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"

using namespace llvm;

namespace lanewise::simd {

using namespace PatternMatch;

namespace {

constexpr unsigned Lanes = 16;

bool isAffectedMask(const Value *V) {
  return V->getType() ==
         FixedVectorType::get(Type::getInt1Ty(V->getContext()), Lanes);
}

/// \p Test without the bits of \p Mask, if it asks whether any or all are set.
Value *asReduction(ICmpInst &Test, Value *Mask) {
  bool Any = match(Test.getOperand(1), m_Zero());
  if (!Test.isEquality() || !(Any || match(Test.getOperand(1), m_AllOnes())))
    return nullptr;
  IRBuilder<> B(&Test);
  Value *Holds = Any ? B.CreateOrReduce(Mask) : B.CreateAndReduce(Mask);
  return Any == Test.isTrueWhenEqual() ? B.CreateNot(Holds) : Holds;
}

void replaceCast(Instruction &Cast) {
  Value *Mask = Cast.getOperand(0);
  for (User *U : make_early_inc_range(Cast.users()))
    if (auto *Test = dyn_cast<ICmpInst>(U))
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

} // namespace

PreservedAnalyses StreamingMasksPass::run(Function &F,
                                          FunctionAnalysisManager &AM) {
  if ((!isStreaming(F) && !F.hasFnAttribute("aarch64_pstate_sm_compatible")) ||
      none_of(instructions(F), [](const Instruction &I) {
        return any_of(I.operand_values(), isAffectedMask);
      }))
    return PreservedAnalyses::all();

  // The back end would do this itself, and make more of the casts.
  ScalarizeMaskedMemIntrinPass().run(F, AM);
  SmallVector<Instruction *> Casts;
  for (Instruction &I : instructions(F))
    if (isa<BitCastInst>(I) && isAffectedMask(I.getOperand(0)))
      Casts.push_back(&I);
  for (Instruction *Cast : Casts)
    replaceCast(*Cast);
  return PreservedAnalyses::none();
}

} // namespace lanewise::simd
