#include "block/transforms/narrow/Terms.h"

#include "support/Vectors.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

/// The terms of \p I itself; none if it is no sum.
static SmallVector<Term, 2> partsOf(const Instruction &I) {
  Value *X = nullptr;
  Value *Y = nullptr;
  const APInt *C = nullptr;
  if (!isa<FixedVectorType>(I.getType()) || elementBits(&I) > MaxSumBits)
    return {};
  if (match(&I, m_AddLike(m_Value(X), m_Value(Y))))
    return {{X, 1}, {Y, 1}};
  if (match(&I, m_Sub(m_Value(X), m_Value(Y))))
    return {{X, 1}, {Y, -1}};
  if (match(&I, m_Mul(m_Value(X), m_APInt(C))))
    return {{X, C->getSExtValue()}};
  if (match(&I, m_Shl(m_Value(X), m_APInt(C))) && C->ult(elementBits(&I) - 1))
    return {{X, int64_t{1} << C->getZExtValue()}};
  return {};
}

static bool isPartOfSum(const Instruction &I) {
  const auto *User = I.hasOneUse() ? cast<Instruction>(I.user_back()) : nullptr;
  return User && User->getParent() == I.getParent() && !partsOf(*User).empty();
}

bool isWholeSum(const Instruction &I) {
  return (!partsOf(I).empty() || I.getOpcode() == Instruction::Mul) &&
         !isPartOfSum(I);
}

SmallVector<Term, 8> termsOf(Instruction &Sum,
                             function_ref<bool(Value *)> StayWhole) {
  SmallVector<Term, 8> Terms;
  SmallVector<Term, 8> Pending{{.Of = &Sum, .Times = 1}};
  while (!Pending.empty()) {
    Term Next = Pending.pop_back_val();
    auto *I = dyn_cast<Instruction>(Next.Of);
    SmallVector<Term, 2> Parts;
    if (I && (I == &Sum || isPartOfSum(*I)) && !(StayWhole && StayWhole(I)))
      Parts = partsOf(*I);
    if (Parts.empty())
      Terms.push_back(Next);
    for (auto [Of, Times] : reverse(Parts))
      Pending.push_back(
          {.Of = Of,
           .Times = SignExtend64(Times * Next.Times, elementBits(&Sum))});
  }
  return Terms;
}

} // namespace lanewise::block
