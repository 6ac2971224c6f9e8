#include "autovec/nests/QuickCalls.h"

#include "support/Vectors.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::autovec {

namespace {

/// What \p Call makes of \p X, in the 32 bits that vectors convert to.
Value *roundToInt(IRBuilderBase &B, const CallInst &Call, Value *X) {
  return Call.getCalledFunction()->getName().contains("rint")
             ? B.CreateIntrinsic(B.getInt32Ty(), Intrinsic::lrint, X)
             : B.CreateFPToSI(B.CreateUnaryIntrinsic(Intrinsic::round, X),
                              B.getInt32Ty());
}

/// A choice that puts \p Limit in the place of what lies beyond it.
struct Clip {
  /// If \p V is such a choice on \p X, whose other arm is then \p Within.
  static std::optional<Clip> of(Value *V, Value *&X, Value *&Within);

  const APFloat *Limit = nullptr;
  bool IsUpper = false;
};

std::optional<Clip> Clip::of(Value *V, Value *&X, Value *&Within) {
  Clip Own;
  CmpPredicate Given;
  Value *Beyond = nullptr;
  if (!match(V, m_Select(m_FCmp(Given, m_Value(X), m_APFloat(Own.Limit)),
                         m_Value(Beyond), m_Value(Within))))
    return std::nullopt;
  CmpInst::Predicate Test = Given;
  if (isa<Constant>(Within)) {
    std::swap(Beyond, Within);
    Test = CmpInst::getInversePredicate(Test);
  }
  Test = CmpInst::getStrictPredicate(Test);
  Own.IsUpper = Test == CmpInst::FCMP_OGT;
  APSInt Whole(/*BitWidth=*/16, /*isUnsigned=*/false);
  bool IsExact = false;
  Own.Limit->convertToInteger(Whole, APFloat::rmTowardZero, &IsExact);
  const auto *Integer = dyn_cast<ConstantInt>(Beyond);
  return (Own.IsUpper || Test == CmpInst::FCMP_OLT) && IsExact &&
                 (Integer ? Whole.sextOrTrunc(Integer->getBitWidth()) ==
                                Integer->getValue()
                          : match(Beyond, m_SpecificFP(Whole.getSExtValue())))
             ? std::optional(Own)
             : std::nullopt;
}

/// A sample that is clipped to 16 bits needs no test for rare arguments,
/// whether the source clips it before \p Call or after. A NaN becomes 0 either
/// way.
bool clampFirst(CallInst &Call) {
  auto *Narrow =
      Call.hasOneUse() ? dyn_cast<TruncInst>(Call.user_back()) : nullptr;
  if (!Narrow || elementBits(Narrow) > 16 ||
      !Call.getCalledFunction()->getName().contains("rint"))
    return false;
  Value *Sample = Call.getArgOperand(0);
  Instruction *Result = Narrow;
  std::array<const APFloat *, 2> Limits{};
  Value *X = nullptr;
  Value *Within = nullptr;
  while (std::optional<Clip> Own =
             Result->hasOneUse() ? Clip::of(Result->user_back(), X, Within)
                                 : std::nullopt) {
    if (X != Sample || Within != Result || Limits[Own->IsUpper])
      break;
    Limits[Own->IsUpper] = Own->Limit;
    Result = Result->user_back();
  }
  for (Value *Inner = Sample; Result == Narrow; Inner = Within) {
    std::optional<Clip> Own = Clip::of(Inner, X, Within);
    if (!Own || Limits[Own->IsUpper] || X != Within)
      break;
    Limits[Own->IsUpper] = Own->Limit;
  }
  if (!Limits[0] || !Limits[1] || *Limits[0] > *Limits[1])
    return false;
  IRBuilder<> B(Result);
  for (bool IsUpper : {false, true}) {
    Value *Limit = ConstantFP::get(Sample->getType(), *Limits[IsUpper]);
    if (Result != Narrow)
      Sample = B.CreateSelect(
          B.CreateFCmp(IsUpper ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT, Sample,
                       Limit),
          Limit, Sample);
  }
  Result->replaceAllUsesWith(
      B.CreateTrunc(roundToInt(B, Call, Sample), Result->getType()));
  return true;
}

} // namespace

/// LLVM does not know these as a part of the C library.
bool roundsToInteger(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.isNoBuiltin() ||
      Call.arg_size() != 1 || !Call.getType()->isIntegerTy(64))
    return false;
  Type *Real = Call.getArgOperand(0)->getType();
  StringRef Name = Callee->getName();
  if (Name.consume_front("llvm."))
    Name = Name.split('.').first;
  else if (Real->isFloatTy() && !Name.consume_back("f"))
    return false;
  return (Real->isFloatTy() || Real->isDoubleTy()) &&
         is_contained<StringRef>({"lrint", "llrint", "lround", "llround"},
                                 Name);
}

void takeQuickWay(CallInst &Call) {
  if (isa<IntrinsicInst>(Call) && roundsToInteger(Call) && clampFirst(Call))
    return;
  IRBuilder<> B(&Call);
  Value *X = Call.getArgOperand(0);
  Value *Quick = nullptr;
  Value *IsRare = nullptr;
  if (!roundsToInteger(Call)) {
    Quick = B.CreateUnaryIntrinsic(Intrinsic::sqrt, X, &Call);
    IsRare = B.CreateFCmpOLT(X, ConstantFP::getZero(X->getType()));
  } else {
    Quick = roundToInt(B, Call, X);
    IsRare = B.CreateFCmpUGE(B.CreateUnaryIntrinsic(Intrinsic::fabs, X),
                             ConstantFP::get(X->getType(), INT32_MAX));
  }
  bool StaysNarrow = Quick->getType() != Call.getType() &&
                     all_of(Call.users(), [](const User *U) {
                       return isa<TruncInst>(U) && elementBits(U) <= 32;
                     });
  if (!StaysNarrow)
    Quick = B.CreateSExt(Quick, Call.getType());
  BasicBlock *Before = Call.getParent();
  Instruction *Slow = SplitBlockAndInsertIfThen(
      B.CreateFreeze(IsRare), &Call, false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(&Call);
  PHINode *Result = B.CreatePHI(Quick->getType(), 2);
  Call.replaceAllUsesWith(B.CreateSExt(Result, Call.getType()));
  Call.moveBefore(Slow->getIterator());
  Call.addFnAttr(Attribute::Cold);
  Result->addIncoming(Quick, Before);
  Result->addIncoming(IRBuilder<>(Slow).CreateTrunc(&Call, Quick->getType()),
                      Call.getParent());
}

} // namespace lanewise::autovec
