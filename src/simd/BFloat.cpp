/// \file
/// Each instruction is rewritten alone, between bit casts that then cancel.

#include "simd/BFloat.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::simd {

static bool isBFloat(const Value *V) {
  return V->getType()->getScalarType()->isBFloatTy();
}

/// The type of \p V with other elements.
static Type *like(const Value *V, Type *Element) {
  return V->getType()->getWithNewType(Element);
}

static Value *toBits(IRBuilderBase &B, Value *V) {
  return B.CreateBitCast(V, like(V, B.getInt16Ty()));
}

static Value *toFloat(IRBuilderBase &B, Value *V) {
  Value *Wide = B.CreateZExt(toBits(B, V), like(V, B.getInt32Ty()));
  return B.CreateBitCast(B.CreateShl(Wide, 16), like(V, B.getFloatTy()));
}

/// The bits of \p V as a float. An inexact one is made odd, so that rounding
/// it again gives what rounding \p V once would.
static Value *toFloatBits(IRBuilderBase &B, Value *V) {
  Value *Float = B.CreateFPCast(V, like(V, B.getFloatTy()));
  Value *Bits = B.CreateBitCast(Float, like(V, B.getInt32Ty()));
  if (Float == V)
    return Bits;
  Value *Exact = B.CreateUnaryIntrinsic(Intrinsic::fabs, V);
  Value *Rounded = B.CreateUnaryIntrinsic(Intrinsic::fabs,
                                          B.CreateFPExt(Float, V->getType()));
  Bits = B.CreateSub(
      Bits, B.CreateZExt(B.CreateFCmpOGT(Rounded, Exact), Bits->getType()));
  return B.CreateOr(
      Bits, B.CreateZExt(B.CreateFCmpONE(Rounded, Exact), Bits->getType()));
}

/// The bits of the bfloat nearest to \p V, ties going to the even one.
static Value *roundToBits(IRBuilderBase &B, Value *V) {
  Value *Bits = toFloatBits(B, V);
  Value *Odd = B.CreateAnd(B.CreateLShr(Bits, 16), 1);
  Value *Half = ConstantInt::get(Bits->getType(), 0x7fff);
  Value *Nearest = B.CreateAdd(B.CreateAdd(Bits, Half), Odd);
  Value *QuietNaN = B.CreateOr(Bits, 1U << 22);
  Value *Chosen = B.CreateSelect(B.CreateFCmpUNO(V, V), QuietNaN, Nearest);
  return B.CreateTrunc(B.CreateLShr(Chosen, 16), like(V, B.getInt16Ty()));
}

static bool onlyMoves(const Instruction &I) {
  using namespace Intrinsic;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained({masked_load, masked_store, masked_gather,
                         masked_scatter, masked_expandload,
                         masked_compressstore, experimental_vector_compress,
                         vector_insert, vector_extract},
                        Call->getIntrinsicID());
  // There is no room for a cast between an invoke and a phi of its result.
  if (isa<PHINode>(I))
    return none_of(I.operands(), IsaPred<InvokeInst>);
  return isa<LoadInst, StoreInst, SelectInst, FreezeInst, InsertElementInst,
             ExtractElementInst, ShuffleVectorInst>(I);
}

static bool computes(const Instruction &I) {
  using namespace Intrinsic;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return !Call->getType()->isStructTy() &&
           (isTriviallyVectorizable(Call->getIntrinsicID()) ||
            is_contained({vector_reduce_fadd, vector_reduce_fmul,
                          vector_reduce_fmin, vector_reduce_fmax,
                          vector_reduce_fminimum, vector_reduce_fmaximum},
                         Call->getIntrinsicID()));
  return isa<BinaryOperator, UnaryOperator, FCmpInst, FPToSIInst, FPToUIInst>(
      I);
}

/// \p I again, on \p Element in the place of bfloat, to which \p Convert takes
/// an operand.
static Value *repeat(IRBuilderBase &B, Instruction &I, Type *Element,
                     Value *Convert(IRBuilderBase &, Value *)) {
  Type *Result = isBFloat(&I) ? like(&I, Element) : I.getType();
  auto Operand = [&](const Use &U) {
    IRBuilderBase::InsertPointGuard Guard(B);
    if (auto *Phi = dyn_cast<PHINode>(&I))
      B.SetInsertPoint(Phi->getIncomingBlock(U)->getTerminator());
    return isBFloat(U) ? Convert(B, U) : U.get();
  };
  if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    CallInst *New = B.CreateIntrinsic(
        Result, Call->getIntrinsicID(), map_to_vector(Call->args(), Operand),
        Element->isFloatTy() && isa<FPMathOperator>(I) ? &I : nullptr);
    for (unsigned Arg : seq(Call->arg_size()))
      if (MaybeAlign Known = Call->getParamAlign(Arg))
        New->addParamAttr(Arg,
                          Attribute::getWithAlignment(B.getContext(), *Known));
    return New;
  }

  Instruction *New = I.clone();
  if (isa<FPMathOperator>(New) && !Element->isFloatTy())
    New->setFast(false);
  New->mutateType(Result);
  for (const Use &U : I.operands()) {
    Value *Converted = Operand(U);
    // A phi must have one value for all the edges from a block.
    if (auto *Phi = dyn_cast<PHINode>(New))
      Phi->setIncomingValueForBlock(Phi->getIncomingBlock(U.getOperandNo()),
                                    Converted);
    else
      New->setOperand(U.getOperandNo(), Converted);
  }
  return B.Insert(New);
}

/// What replaces \p I, with bits in the place of bfloat; or null to keep it.
static Value *rewrite(IRBuilderBase &B, Instruction &I) {
  if (onlyMoves(I))
    return repeat(B, I, B.getInt16Ty(), toBits);
  if (computes(I)) {
    Value *Wide = repeat(B, I, B.getFloatTy(), toFloat);
    return isBFloat(&I) ? roundToBits(B, Wide) : Wide;
  }
  if (isa<FPExtInst>(I))
    return B.CreateFPCast(toFloat(B, I.getOperand(0)), I.getType());
  if (isa<FPTruncInst>(I))
    return roundToBits(B, I.getOperand(0));
  if (!isa<SIToFPInst, UIToFPInst>(I))
    return nullptr;
  Value *Integer = I.getOperand(0);
  Type *Exact = Integer->getType()->getScalarSizeInBits() <= 16
                    ? B.getFloatTy()
                    : B.getDoubleTy();
  return roundToBits(
      B, B.CreateCast(cast<CastInst>(I).getOpcode(), Integer, like(&I, Exact)));
}

void lowerBFloat(Function &F) {
  SmallVector<Instruction *> Found;
  for (Instruction &I : instructions(F))
    if (isBFloat(&I) || any_of(I.operand_values(), isBFloat))
      Found.push_back(&I);
  if (Found.empty())
    return;

  for (Instruction *I : Found) {
    IRBuilder<> B(I);
    Value *New = rewrite(B, *I);
    if (!New)
      continue;
    if (isa<PHINode>(I))
      B.SetInsertPoint(I->getParent()->getFirstInsertionPt());
    I->replaceAllUsesWith(B.CreateBitCast(New, I->getType()));
    I->eraseFromParent();
  }

  using namespace PatternMatch;
  for (Instruction &I : instructions(F))
    if (Value *Bits = nullptr; match(&I, m_BitCast(m_BitCast(m_Value(Bits)))) &&
                               Bits->getType() == I.getType())
      I.replaceAllUsesWith(Bits);
}

} // namespace lanewise::simd
