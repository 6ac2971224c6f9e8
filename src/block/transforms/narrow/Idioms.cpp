#include "block/transforms/narrow/Idioms.h"

#include "block/ir/Op.h"
#include "block/transforms/narrow/Clamps.h"
#include "block/transforms/narrow/Ranges.h"
#include "support/Vectors.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// Returns what takes the place of \p I, or null.
using Rule = Value *(*)(Instruction & I, const Ranges &Known, IRBuilderBase &B);

/// Whether they are the same steps from different starts, with a product.
bool areTwinProducts(Value *X, Value *Y) {
  auto *Left = dyn_cast<Instruction>(X);
  auto *Right = dyn_cast<Instruction>(Y);
  if (!Left || !Right || !Left->hasOneUse() || !Right->hasOneUse() ||
      !Left->isSameOperationAs(Right))
    return false;
  if (Left->getOpcode() == Instruction::Mul)
    return any_of(Left->operand_values(), [&](const Value *Factor) {
      return is_contained(Right->operand_values(), Factor);
    });
  return (Left->isCast() || (Left->isBinaryOp() &&
                             Left->getOperand(1) == Right->getOperand(1))) &&
         areTwinProducts(Left->getOperand(0), Right->getOperand(0));
}

/// `c ? f(x) : -f(y)`, as in a quantizer, is `±f(c ? x : y)`. InstCombine moves
/// the choice into `f`.
Value *scaleMagnitude(Instruction &I, const Ranges &, IRBuilderBase &B) {
  Value *C = nullptr;
  Value *X = nullptr;
  Value *Y = nullptr;
  bool NegatesFirst =
      match(&I, m_Select(m_Value(C), m_OneUse(m_Neg(m_Value(X))), m_Value(Y)));
  if ((!NegatesFirst && !match(&I, m_Select(m_Value(C), m_Value(X),
                                            m_OneUse(m_Neg(m_Value(Y)))))) ||
      !areTwinProducts(X, Y))
    return nullptr;
  Value *Scaled = B.CreateSelect(C, X, Y);
  Value *Negated = B.CreateNeg(Scaled);
  return NegatesFirst ? B.CreateSelect(C, Negated, Scaled)
                      : B.CreateSelect(C, Scaled, Negated);
}

/// Whether any bit is set is a question about a mask.
Value *testAnyLane(Instruction &I, const Ranges &, IRBuilderBase &B) {
  CmpPredicate Test;
  Value *Total = nullptr;
  if (!match(&I, m_ICmp(Test, m_OneUse(m_Value(Total)), m_Zero())) ||
      !ICmpInst::isEquality(Test) || I.getType()->isVectorTy())
    return nullptr;
  std::optional<Op> Own = Op::of(Total);
  if (!Own || Own->Is != Opcode::Reduce || Own->Function != "or")
    return nullptr;
  Value *Lanes = cast<CallInst>(Total)->getArgOperand(0);
  Value *Any = Own->create(B, I.getType(), B.CreateIsNotNull(Lanes));
  return Test == ICmpInst::ICMP_EQ ? B.CreateNot(Any) : Any;
}

/// The back ends narrow with saturation only from a maximum and a minimum.
Value *clamp(Instruction &I, const Ranges &, IRBuilderBase &B) {
  std::optional<Clamp> Own =
      I.getType()->isVectorTy() ? clampOf(I) : std::nullopt;
  if (!Own)
    return nullptr;
  Type *Ty = Own->Input->getType();
  Value *Raised = B.CreateBinaryIntrinsic(Intrinsic::smax, Own->Input,
                                          ConstantInt::get(Ty, Own->Least));
  return B.CreateTrunc(B.CreateBinaryIntrinsic(Intrinsic::smin, Raised,
                                               ConstantInt::get(Ty, Own->Most)),
                       I.getType());
}

/// `max(x, y) - min(x, y)` is a distance, which sums know.
Value *distance(Instruction &I, const Ranges &Known, IRBuilderBase &B) {
  Value *X = nullptr;
  Value *Y = nullptr;
  Value *Larger = nullptr;
  Value *Smaller = nullptr;
  if (!match(&I, m_Sub(m_ZExtOrSelf(m_Value(Larger)),
                       m_ZExtOrSelf(m_Value(Smaller)))) ||
      !match(Larger, m_UMax(m_Value(X), m_Value(Y))) ||
      !match(Smaller, m_c_UMin(m_Specific(X), m_Specific(Y))) ||
      Known[X].unionWith(Known[Y]).getActiveBits() >= elementBits(&I))
    return nullptr;
  X = B.CreateZExt(X, I.getType());
  return B.CreateBinaryIntrinsic(Intrinsic::abs,
                                 B.CreateSub(X, B.CreateZExt(Y, I.getType())),
                                 B.getFalse());
}

/// A threshold beyond all values may as well be just beyond them, and then it
/// fits narrow lanes.
Value *threshold(Instruction &I, const Ranges &Known, IRBuilderBase &B) {
  constexpr unsigned Short = 16;
  auto *Compare = dyn_cast<ICmpInst>(&I);
  if (!Compare || !isa<FixedVectorType>(I.getType()) ||
      !I.getOperand(0)->getType()->isIntOrIntVectorTy(2 * Short))
    return nullptr;
  std::array Sides{I.getOperand(0), I.getOperand(1)};
  bool IsSecond = getSplatValue(Sides[1]);
  Value *Limit = getSplatValue(Sides[IsSecond]);
  ConstantRange Data = Known[Sides[!IsSecond]];
  if (!Limit || isa<Constant>(Limit) || Fit(Known[Limit]).Bits < Short ||
      !Known.hasNarrowSource(Sides[!IsSecond]) || Data.isEmptySet() ||
      Data.getMinSignedBits() >= Short ||
      (Compare->isUnsigned() && !Data.isAllNonNegative()))
    return nullptr;
  if (!Compare->isUnsigned())
    Limit = B.CreateBinaryIntrinsic(Intrinsic::smax, Limit,
                                    B.getInt(Data.getSignedMin() - 1));
  Limit = B.CreateBinaryIntrinsic(Compare->isUnsigned() ? Intrinsic::umin
                                                        : Intrinsic::smin,
                                  Limit, B.getInt(Data.getSignedMax() + 1));
  Sides[IsSecond] = B.CreateVectorSplat(widthOf(&I), Limit);
  return B.CreateICmp(Compare->getPredicate(), Sides[0], Sides[1]);
}

constexpr Rule Rules[] = {clamp, distance, scaleMagnitude, testAnyLane,
                          threshold};

} // namespace

bool restateIdioms(Function &F) {
  Ranges Known(F);
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!I.getType()->isIntOrIntVectorTy() || I.use_empty() ||
        (!I.getType()->isVectorTy() && !isa<ICmpInst>(I)))
      continue;
    IRBuilder<> B(&I);
    for (Rule Apply : Rules)
      if (Value *New = Apply(I, Known, B)) {
        I.replaceAllUsesWith(New);
        Changed = true;
        break;
      }
  }
  return Changed;
}

} // namespace lanewise::block
