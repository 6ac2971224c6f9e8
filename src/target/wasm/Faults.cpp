#include "target/wasm/Faults.h"

#include "support/Marks.h"
#include "support/Remarks.h"
#include "support/Vectors.h"
#include "target/Target.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsWebAssembly.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::wasm {

namespace {

using namespace PatternMatch;

constexpr unsigned RegisterBits = 128;
/// The most that one instruction takes the bits of.
constexpr unsigned MaskLanes = RegisterBits / 8;

/// The instruction keeps a NaN, so the other operand first takes its place.
Value *chooseNumber(IRBuilderBase &B, Intrinsic::ID KeepsNaN, Value *X,
                    Value *Y) {
  Value *First = B.CreateSelect(B.CreateFCmpUNO(X, X), Y, X);
  Value *Second = B.CreateSelect(B.CreateFCmpUNO(Y, Y), X, Y);
  return B.CreateBinaryIntrinsic(KeepsNaN, First, Second);
}

Value *shiftAsWords(IRBuilderBase &B, Value *X, Value *By) {
  Type *Words = X->getType()->getWithNewBitWidth(32);
  Value *Wide = B.CreateZExt(X, Words);
  return B.CreateTrunc(B.CreateLShr(Wide, B.CreateZExt(By, Words)),
                       X->getType());
}

Value *bitsByRegister(IRBuilderBase &B, Value *Mask, Type *Integer) {
  Value *Bits = Constant::getNullValue(Integer);
  for (unsigned First = 0; First < widthOf(Mask); First += MaskLanes) {
    Value *Bytes = B.CreateSExt(sliceOf(B, Mask, First, MaskLanes),
                                FixedVectorType::get(B.getInt8Ty(), MaskLanes));
    Value *Own =
        B.CreateIntrinsic(Intrinsic::wasm_bitmask, Bytes->getType(), Bytes);
    Bits = B.CreateOr(B.CreateShl(B.CreateZExt(Own, Integer), First), Bits);
  }
  return Bits;
}

/// Whether the back end would take \p I for a minimum or maximum that it is
/// not.
bool isMistakenChoice(const Instruction &I, bool IsRelaxed) {
  CmpPredicate Test;
  Value *X = nullptr;
  Value *Y = nullptr;
  auto Compares = m_FCmp(Test, m_Value(X), m_Value(Y));
  if (!match(&I, m_Select(m_CombineOr(Compares, m_Freeze(Compares)), m_Value(),
                          m_Value())) ||
      !match(&I, m_c_Select(m_Specific(X), m_Specific(Y))) ||
      !is_contained({32U, 64U}, I.getType()->getScalarSizeInBits()))
    return false;
  bool MindsZeros = !I.hasNoSignedZeros();
  return IsRelaxed ? MindsZeros || !I.hasNoNaNs()
                   : MindsZeros &&
                         is_contained({CmpInst::FCMP_OGE, CmpInst::FCMP_OLE,
                                       CmpInst::FCMP_UGT, CmpInst::FCMP_ULT},
                                      Test);
}

Value *selectBits(IRBuilderBase &B, const Instruction &Choice) {
  auto *Ty = VectorType::getInteger(cast<VectorType>(Choice.getType()));
  Value *Whole[] = {B.CreateBitCast(Choice.getOperand(1), Ty),
                    B.CreateBitCast(Choice.getOperand(2), Ty),
                    B.CreateSExt(Choice.getOperand(0), Ty)};
  unsigned Lanes = RegisterBits / elementBits(&Choice);
  SmallVector<Value *, 2> Parts;
  for (unsigned First = 0; First < widthOf(&Choice); First += Lanes) {
    auto Args = map_to_vector(
        Whole, [&](Value *V) { return sliceOf(B, V, First, Lanes); });
    Parts.push_back(
        B.CreateIntrinsic(Intrinsic::wasm_bitselect, Args[0]->getType(), Args));
  }
  return B.CreateBitCast(sliceOf(B, join(B, Parts), 0, widthOf(&Choice)),
                         Choice.getType());
}

/// Null if \p I may stay. Plain code is changed only where it would be wrong.
Value *restate(Instruction &I, bool IsOurs, bool IsRelaxed, bool Unoptimized) {
  using namespace Intrinsic;
  IRBuilder<> B(&I);
  Value *X = nullptr;
  Value *Y = nullptr;
  if (match(&I, m_BitCast(m_Value(X))) && I.getType()->isIntegerTy() &&
      X->getType()->isVectorTy() && elementBits(X) == 1 &&
      widthOf(X) > MaskLanes && widthOf(X) % MaskLanes == 0)
    return bitsByRegister(B, X, I.getType());
  if (!I.getType()->isVectorTy())
    return nullptr;
  if (match(&I, m_LShr(m_Value(X), m_Value(Y))) && elementBits(X) < 32 &&
      !isSplatValue(Y))
    return shiftAsWords(B, X, Y);
  if (isMistakenChoice(I, IsRelaxed))
    return selectBits(B, I);
  // The quick selector gives up at the freeze.
  if (isa<CmpInst>(I) && IsOurs && Unoptimized)
    return B.CreateFreeze(B.Insert(I.clone()));

  auto *Call = dyn_cast<IntrinsicInst>(&I);
  auto Arg = [&](unsigned Index) { return I.getOperand(Index); };
  switch (Call && (IsOurs || IsRelaxed) ? Call->getIntrinsicID()
                                        : not_intrinsic) {
  case Intrinsic::minnum:
  case Intrinsic::minimumnum:
    return chooseNumber(B, Intrinsic::minimum, Arg(0), Arg(1));
  case Intrinsic::maxnum:
  case Intrinsic::maximumnum:
    return chooseNumber(B, Intrinsic::maximum, Arg(0), Arg(1));
  case fmuladd:
    return IsRelaxed ? B.CreateFAdd(B.CreateFMul(Arg(0), Arg(1)), Arg(2))
                     : nullptr;
  case vector_partial_reduce_add:
    return IsRelaxed ? addSlices(B, Arg(0), Arg(1)) : nullptr;
  default:
    return nullptr;
  }
}

} // namespace

PreservedAnalyses AvoidFaultsPass::run(Module &M,
                                       ModuleAnalysisManager &) const {
  // The back end gives each function the features of all.
  bool IsRelaxed = any_of(
      M, [](const Function &F) { return hasFeature(F, "+relaxed-simd"); });
  for (Function &F : M) {
    if (!hasFeature(F, "+simd128"))
      continue;
    bool IsOurs = isVectorized(F);
    bool Changed = false;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (IsRelaxed && isa<FPMathOperator>(I) && I.getType()->isVectorTy() &&
          I.hasAllowContract()) {
        I.setHasAllowContract(false);
        Changed = true;
      }
      if (Value *New =
              restate(I, IsOurs, IsRelaxed, Unoptimized || F.hasOptNone())) {
        I.replaceAllUsesWith(New);
        I.eraseFromParent();
        Changed = true;
      }
    }
    if (Changed)
      reportSafeguard(F, "kept LLVM from choosing vector instructions that "
                         "would change a result of this function");
  }
  return PreservedAnalyses::none();
}

} // namespace lanewise::wasm
