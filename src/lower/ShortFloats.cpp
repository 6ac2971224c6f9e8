/// \file
/// Each instruction is rewritten alone, between bit casts that then cancel.

#include "lower/ShortFloats.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::lower {

/// How far the exponent and the mantissa of a half lie below those of a float.
static constexpr unsigned HalfShift = 13;
static constexpr unsigned HalfRebias = (127 - 15) << 23;

static bool isOf(const Value *V, const Type *Element) {
  return V->getType()->getScalarType() == Element;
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
  Type *Floats = like(V, B.getFloatTy());
  Value *AtTop = B.CreateShl(Wide, 16);
  if (isOf(V, B.getBFloatTy()))
    return B.CreateBitCast(AtTop, Floats);

  auto Int = [&](uint32_t N) { return ConstantInt::get(Wide->getType(), N); };
  Value *Size = B.CreateAnd(Wide, 0x7fff);
  Value *Normal =
      B.CreateAdd(B.CreateShl(Size, HalfShift),
                  B.CreateSelect(B.CreateICmpSLT(Size, Int(0x7c00)),
                                 Int(HalfRebias), Int(2 * HalfRebias)));
  Value *Denormal = B.CreateFMul(B.CreateSIToFP(Size, Floats),
                                 ConstantFP::get(Floats, 0x1p-24));
  Value *Bits =
      B.CreateSelect(B.CreateICmpSLT(Size, Int(0x400)),
                     B.CreateBitCast(Denormal, Wide->getType()), Normal);
  return B.CreateBitCast(B.CreateOr(Bits, B.CreateAnd(AtTop, 1U << 31)),
                         Floats);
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

/// \p Bits without the lowest \p Count, to nearest and with ties to even.
static Value *dropBits(IRBuilderBase &B, Value *Bits, unsigned Count) {
  Value *Odd = B.CreateAnd(B.CreateLShr(Bits, Count), 1);
  Value *Half = ConstantInt::get(Bits->getType(), (1U << (Count - 1)) - 1);
  return B.CreateLShr(B.CreateAdd(B.CreateAdd(Bits, Half), Odd), Count);
}

static Value *roundToBFloat(IRBuilderBase &B, Value *Bits, Value *IsNaN) {
  return B.CreateSelect(IsNaN, B.CreateOr(B.CreateLShr(Bits, 16), 1U << 6),
                        dropBits(B, Bits, 16));
}

static Value *roundToHalf(IRBuilderBase &B, Value *Bits, Value *IsNaN) {
  auto Int = [&](uint32_t N) { return ConstantInt::get(Bits->getType(), N); };
  Type *Floats = like(Bits, B.getFloatTy());
  Value *Size = B.CreateAnd(Bits, ~(1U << 31));
  Value *Normal = B.CreateBinaryIntrinsic(
      Intrinsic::smin,
      dropBits(B, B.CreateSub(Size, Int(HalfRebias)), HalfShift), Int(0x7c00));
  // The last bit of 0.5 is worth as much as that of a denormal half.
  Value *Sum =
      B.CreateFAdd(B.CreateBitCast(Size, Floats), ConstantFP::get(Floats, 0.5));
  Value *Denormal = B.CreateAnd(B.CreateBitCast(Sum, Bits->getType()), 0x7ff);
  Value *Number =
      B.CreateSelect(B.CreateICmpSLT(Size, Int(bit_cast<uint32_t>(0x1p-14F))),
                     Denormal, Normal);
  return B.CreateOr(B.CreateSelect(IsNaN, Int(0x7e00), Number),
                    B.CreateAnd(B.CreateLShr(Bits, 16), 0x8000));
}

/// The bits of the \p Short nearest to \p V, ties going to the even one.
static Value *roundToBits(IRBuilderBase &B, Value *V, Type *Short) {
  Value *Bits = toFloatBits(B, V);
  auto *Round = Short->isHalfTy() ? roundToHalf : roundToBFloat;
  return B.CreateTrunc(Round(B, Bits, B.CreateFCmpUNO(V, V)),
                       like(V, B.getInt16Ty()));
}

static bool onlyMoves(const Instruction &I) {
  using namespace Intrinsic;
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained({masked_load, masked_store, masked_gather,
                         masked_scatter, masked_expandload,
                         masked_compressstore, experimental_vector_compress,
                         vector_insert, vector_extract, vp_load, vp_store},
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

/// \p I again, on \p Element in the place of \p Short, to which \p Convert
/// takes an operand.
static Value *repeat(IRBuilderBase &B, Instruction &I, Type *Short,
                     Type *Element, Value *Convert(IRBuilderBase &, Value *)) {
  Type *Result = isOf(&I, Short) ? like(&I, Element) : I.getType();
  auto Operand = [&](const Use &U) {
    IRBuilderBase::InsertPointGuard Guard(B);
    if (auto *Phi = dyn_cast<PHINode>(&I))
      B.SetInsertPoint(Phi->getIncomingBlock(U)->getTerminator());
    return isOf(U, Short) ? Convert(B, U) : U.get();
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

/// What replaces \p I, with bits in the place of \p Short; or null to keep it.
static Value *rewrite(IRBuilderBase &B, Instruction &I, Type *Short) {
  if (onlyMoves(I))
    return repeat(B, I, Short, B.getInt16Ty(), toBits);
  if (computes(I)) {
    Value *Wide = repeat(B, I, Short, B.getFloatTy(), toFloat);
    return isOf(&I, Short) ? roundToBits(B, Wide, Short) : Wide;
  }
  if (isa<FPExtInst>(I))
    return B.CreateFPCast(toFloat(B, I.getOperand(0)), I.getType());
  if (isa<FPTruncInst>(I))
    return roundToBits(B, I.getOperand(0), Short);
  if (!isa<SIToFPInst, UIToFPInst>(I))
    return nullptr;
  Value *Integer = I.getOperand(0);
  Type *Exact = Integer->getType()->getScalarSizeInBits() <= 16
                    ? B.getFloatTy()
                    : B.getDoubleTy();
  return roundToBits(
      B, B.CreateCast(cast<CastInst>(I).getOpcode(), Integer, like(&I, Exact)),
      Short);
}

bool lowerShortFloats(Function &F, Type *Short,
                      function_ref<bool(const Instruction &)> Picks) {
  auto IsShort = [&](const Value *V) { return isOf(V, Short); };
  SmallVector<Instruction *> Found;
  for (Instruction &I : instructions(F))
    if ((IsShort(&I) || any_of(I.operand_values(), IsShort)) && Picks(I))
      Found.push_back(&I);
  if (Found.empty())
    return false;

  for (Instruction *I : Found) {
    IRBuilder<> B(I);
    Value *New = rewrite(B, *I, Short);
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
  return true;
}

void lowerShortFloats(Function &F, const Target &Machine, bool OnlyVectors) {
  auto Lower = [&](Type *Short, bool KeepsRounding) {
    auto IsVector = [&](const Value *V) {
      return isOf(V, Short) && V->getType()->isVectorTy();
    };
    lowerShortFloats(F, Short, [&](const Instruction &I) {
      return (!OnlyVectors || IsVector(&I) ||
              any_of(I.operand_values(), IsVector)) &&
             !(KeepsRounding && !onlyMoves(I) && isOf(&I, Short));
    });
  };
  Lower(Type::getBFloatTy(F.getContext()),
        /*KeepsRounding=*/OnlyVectors && Machine.flushesBFloats());
  if (!Machine.convertsHalves())
    Lower(Type::getHalfTy(F.getContext()), /*KeepsRounding=*/false);
}

} // namespace lanewise::lower
