#include "block/widen/Divide.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace lanewise::block {

namespace {

Value *resized(Builder &B, Value *V, unsigned Bits) {
  return B.CreateZExtOrTrunc(V, V->getType()->getWithNewBitWidth(Bits));
}

Value *spread(Builder &B, Value *Scalar, const Value *Like) {
  return B
      .broadcast(resized(B, Scalar, elementBits(Like)), Shape(widthOf(Like)))
      .value();
}

Value *highProduct(Builder &B, Value *X, Value *Scalar) {
  unsigned Bits = elementBits(X);
  return resized(
      B,
      B.CreateLShr(B.CreateMul(resized(B, X, 2 * Bits),
                               resized(B, spread(B, Scalar, X), 2 * Bits)),
                   Bits),
      Bits);
}

/// \p X is of unsigned numbers of up to \p Bits, and \p By an i64 from 1 to
/// 2^Bits.
Value *quotient(Builder &B, Value *X, Value *By, unsigned Bits) {
  // A product of shorts has room for a reciprocal that is rounded down.
  if (Bits == 8) {
    Value *Shorts = resized(B, X, 16);
    return highProduct(
        B, B.CreateAdd(Shorts, ConstantInt::get(Shorts->getType(), 1)),
        B.CreateUDiv(B.getInt32(UINT16_MAX), resized(B, By, 32)));
  }
  // Granlund and Montgomery, "Division by invariant integers using
  // multiplication", figure 4.1.
  X = resized(B, X, Bits);
  Value *One = B.getInt64(1);
  Value *Log = B.CreateSub(
      B.getInt64(64), B.CreateBinaryIntrinsic(
                          Intrinsic::ctlz, B.CreateSub(By, One), B.getFalse()));
  Value *Surplus = B.CreateShl(B.CreateSub(B.CreateShl(One, Log), By), Bits);
  Value *Low = highProduct(B, X, B.CreateAdd(B.CreateUDiv(Surplus, By), One));
  Value *Early = B.CreateBinaryIntrinsic(Intrinsic::umin, Log, One);
  Value *Half = B.CreateLShr(B.CreateSub(X, Low), spread(B, Early, X));
  return B.CreateLShr(B.CreateAdd(Low, Half),
                      spread(B, B.CreateSub(Log, Early), X));
}

} // namespace

std::optional<Block> divideByScalar(Builder &B, const Instruction &Original,
                                    const Block &Dividend, Value *Divisor) {
  const DataLayout &DL = B.dataLayout();
  bool IsSigned = is_contained<unsigned>({Instruction::SDiv, Instruction::SRem},
                                         Original.getOpcode());
  KnownBits Known = computeKnownBits(Original.getOperand(0), DL);
  bool MayBeNegative = IsSigned && !Known.isNonNegative();
  unsigned Bits = bit_ceil(std::max(
      8U, MayBeNegative ? ComputeMaxSignificantBits(Original.getOperand(0), DL)
                        : Known.countMaxActiveBits()));
  if (Bits > 32 || Known.getBitWidth() > 64 || Known.getBitWidth() < Bits)
    return std::nullopt;

  Divisor = B.CreateFreeze(Divisor);
  Value *By =
      IsSigned ? B.CreateBinaryIntrinsic(Intrinsic::abs, Divisor, B.getFalse())
               : Divisor;
  By = B.CreateBinaryIntrinsic(Intrinsic::umin,
                               B.CreateBinaryIntrinsic(Intrinsic::umax,
                                                       resized(B, By, 64),
                                                       B.getInt64(1)),
                               B.getInt64(uint64_t{1} << Bits));
  Value *X = Dividend.value();
  Value *Size = MayBeNegative
                    ? B.CreateBinaryIntrinsic(Intrinsic::abs, X, B.getFalse())
                    : X;
  Value *Result = resized(B, quotient(B, Size, By, Bits), elementBits(X));
  Value *Divisors = spread(B, Divisor, X);
  if (IsSigned) {
    Value *Sign =
        B.CreateAShr(MayBeNegative ? B.CreateXor(X, Divisors) : Divisors,
                     elementBits(X) - 1);
    Result = B.CreateSub(B.CreateXor(Result, Sign), Sign);
  }
  if (is_contained<unsigned>({Instruction::URem, Instruction::SRem},
                             Original.getOpcode()))
    Result = B.CreateSub(X, B.CreateMul(Result, Divisors));
  return Block(Dividend.shape(), Result);
}

} // namespace lanewise::block
