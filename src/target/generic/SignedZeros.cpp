#include "target/generic/SignedZeros.h"

#include "support/Remarks.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

/// The back end does not look behind a `freeze`.
bool keepSignsOfZeros(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    CmpPredicate Test;
    Value *X = nullptr;
    const APFloat *Zero = nullptr;
    if (!match(&I, m_c_Select(m_Value(X), m_APFloat(Zero))) ||
        !Zero->isZero() || I.hasNoSignedZeros() ||
        !match(I.getOperand(0), m_FCmp(Test, m_Specific(X), m_AnyZeroFP())))
      continue;
    auto Keeps = [&](CmpInst::Predicate Where) {
      return ((Test & Where) != 0) == (I.getOperand(1) == X);
    };
    bool IsMax = Keeps(CmpInst::FCMP_OGT);
    // A maximum prefers the positive zero, and a minimum the negative one.
    if (Keeps(CmpInst::FCMP_OEQ) != (IsMax == Zero->isNegative())) {
      I.setOperand(0, IRBuilder<>(&I).CreateFreeze(I.getOperand(0)));
      Changed = true;
    }
  }
  if (Changed)
    reportSafeguard(
        F, "kept LLVM from changing the sign of a zero in this function");
  return Changed;
}

} // namespace lanewise
