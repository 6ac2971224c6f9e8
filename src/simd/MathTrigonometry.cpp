/// \file
/// The trigonometric functions and their inverses.

#include "simd/MathFunctions.h"
#include "simd/MathTables.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::simd::math {

namespace {

/// Up to here, a few parts of pi/2 reduce an angle well enough.
constexpr double LargestOrdinary = 0x1p17;

Num convert(Num X, Type *Element) {
  Builder &IR = X.builder();
  return {IR, IR.CreateFPCast(X.value(), X.type()->getWithNewType(Element))};
}

GlobalVariable *twoOverPi(Module &M) {
  constexpr StringLiteral Name = "lanewise.two_over_pi";
  Constant *Words = ConstantDataArray::get(M.getContext(), tables::TwoOverPi);
  return M.getOrInsertGlobal(Name, Words->getType(), [&] {
    return new GlobalVariable(M, Words->getType(), /*isConstant=*/true,
                              GlobalValue::PrivateLinkage, Words, Name);
  });
}

/// The rest and the quadrant of one large, positive double, by the method of
/// Payne and Hanek: only 192 bits of 2/pi matter, and the exponent says which.
std::pair<Value *, Value *> reduceExactly(Builder &IR, Value *X) {
  Type *Wide = IR.getIntNTy(192);
  Value *Bits = IR.CreateBitCast(X, IR.getInt64Ty());
  Value *Mantissa =
      IR.CreateOr(IR.CreateAnd(Bits, (1ULL << 52) - 1), 1ULL << 52);
  // Skipping this many bits of the table puts the point after bit 190 of the
  // product. The table is read by bytes, and the mantissa makes up the rest.
  Value *Skipped =
      IR.CreateSub(IR.getInt64(1168 - 190 + 1075), IR.CreateLShr(Bits, 52));
  Value *Byte = IR.CreateLShr(IR.CreateAdd(Skipped, IR.getInt64(7)), 3);
  Mantissa = IR.CreateShl(Mantissa, IR.CreateAnd(IR.CreateNeg(Skipped), 7));
  Value *Window = IR.CreateAlignedLoad(
      Wide, IR.CreatePtrAdd(twoOverPi(*IR.GetInsertBlock()->getModule()), Byte),
      Align(1));
  Value *Turns = IR.CreateMul(Window, IR.CreateZExt(Mantissa, Wide));

  // A fraction of a half or more counts back from the next quadrant.
  Value *Fraction = IR.CreateShl(Turns, 2);
  Value *Back = IR.CreateAShr(Fraction, 191);
  Value *Quadrant = IR.CreateSub(IR.CreateLShr(Turns, 190), Back);
  Value *Radians = IR.CreateMul(IR.CreateLShr(IR.CreateXor(Fraction, Back), 64),
                                ConstantInt::get(Wide, tables::FixedPi));
  Value *Rest = ConstantFP::get(X->getType(), 0);
  for (int Lowest : {48, 96, 144}) {
    Value *Piece = IR.CreateAnd(
        IR.CreateTrunc(IR.CreateLShr(Radians, Lowest), IR.getInt64Ty()),
        (1ULL << 48) - 1);
    Value *Unit = ConstantFP::get(X->getType(), std::ldexp(1, Lowest - 191));
    Rest = IR.CreateFAdd(
        Rest, IR.CreateFMul(IR.CreateSIToFP(Piece, X->getType()), Unit));
  }
  return {IR.CreateSelect(IR.CreateIsNeg(Back), IR.CreateFNeg(Rest), Rest),
          Quadrant};
}

/// The same for each lane in turn, in a loop that calls nothing.
Angle reduceEachLane(Num X) {
  Builder &IR = X.builder();
  auto *Ty = cast<FixedVectorType>(X.type());
  Instruction *Next = &*IR.GetInsertPoint();
  BasicBlock *Before = IR.GetInsertBlock();
  auto [Body, Lane] = SplitBlockAndInsertSimpleForLoop(
      IR.getInt64(Ty->getNumElements()), Next->getIterator());
  IR.SetInsertPoint(Body->getParent(), Body->getIterator());
  auto [Rest, Quadrant] =
      reduceExactly(IR, IR.CreateFPExt(IR.CreateExtractElement(X.value(), Lane),
                                       IR.getDoubleTy()));
  auto Collect = [&](Type *Register, Value *Element) -> Num {
    PHINode *Earlier =
        PHINode::Create(Register, 2, "", Body->getParent()->begin());
    Value *All = IR.CreateInsertElement(Earlier, Element, Lane);
    Earlier->addIncoming(Constant::getNullValue(Register), Before);
    Earlier->addIncoming(All, Body->getParent());
    return {IR, All};
  };
  VectorType *Integers = VectorType::getInteger(Ty);
  Angle Result{
      Collect(Ty, IR.CreateFPTrunc(Rest, Ty->getElementType())),
      Collect(Integers, IR.CreateTrunc(Quadrant, Integers->getElementType()))};
  IR.SetInsertPoint(Next);
  return Result;
}

/// The angle |X|, within an eighth of a turn. The quadrant has other bits above
/// its two.
Angle reduce(Num X) {
  Builder &IR = X.builder();
  if (auto Known = IR.Angles.find(X.value()); Known != IR.Angles.end())
    return Known->second;

  Num Size = abs(X);
  Num Sum = mulAdd(Size, 2 * numbers::inv_pi, shifter(X));
  Num Turns = Sum - shifter(X);
  auto Subtract = [](Num From, Num Count, ArrayRef<double> Parts) {
    for (double Part : Parts)
      From = mulAdd(Count, -Part, From);
    return From;
  };
  Angle Result{.Rest = 0, .Quadrant = bitsOf(Sum)};
  if (IR.HasFMA)
    Result.Rest = Subtract(Size, Turns, tables::HalfPi(X));
  else
    Result.Rest = convert(Subtract(convert(Size, IR.getDoubleTy()),
                                   convert(Turns, IR.getDoubleTy()),
                                   ArrayRef(tables::HalfPiShort.Double)
                                       .take_front(X.isDouble() ? 4 : 3)),
                          X.type()->getScalarType());

  Num IsHuge = Size > LargestOrdinary;
  ifAny(IsHuge, {&Result.Rest, &Result.Quadrant}, [&] {
    Angle Exact = reduceEachLane(select(IsHuge, Size, LargestOrdinary));
    // The difference makes a NaN of infinity.
    Result = {select(IsHuge, Exact.Rest + (Size - Size), Result.Rest),
              select(IsHuge, Exact.Quadrant, Result.Quadrant)};
  });
  IR.Angles.try_emplace(X.value(), Result);
  return Result;
}

/// Moves bit \p Bit of \p Integer to the top.
Num asSign(Num Integer, int Bit) {
  return Integer << (Integer.type()->getScalarSizeInBits() - 1 - Bit);
}

Num isOdd(Num Integer) {
  // Other machines select by the top bit.
  return isAVX512(Integer) ? (Integer & 1) != 0 : asSign(Integer, 0) < 0;
}

/// The sine or the cosine of a reduced angle.
Num sineOrCosine(Num Rest, Num IsCosine) {
  Num Z = Rest * Rest;
  Num Series = select(IsCosine, polynomial(Z, tables::Cos(Z)),
                      polynomial(Z, tables::Sin(Z)));
  Num Lead = select(IsCosine, 1, Rest);
  return mulAdd(Lead * Z, Series, Lead);
}

/// X + X^3 P(X^2), where \p Square is X^2.
Num oddPolynomial(Num X, Num Square, const Table &Series) {
  return mulAdd(X * Square, polynomial(Square, Series(X)), X);
}

/// Quarters * pi/2 - X.
Num quartersMinus(int Quarters, Num X) {
  ArrayRef<double> HalfPi = tables::HalfPi(X);
  return Quarters * HalfPi[0] - (X - Quarters * HalfPi[1]);
}

/// asin(Size) where \p IsSmall, and otherwise acos(Size) / 2.
Num smallArcsine(Num Size, Num IsSmall) {
  Num Square = select(IsSmall, Size * Size, mulAdd(Size, -0.5, 0.5));
  return oddPolynomial(select(IsSmall, Size, sqrt(Square)), Square,
                       tables::Asin);
}

/// atan(Ratio), or where \p Inverted that of its inverse.
Num arctangent(Num Ratio, Num Inverted) {
  Num Small = oddPolynomial(Ratio, Ratio * Ratio, tables::Atan);
  return select(Inverted, quartersMinus(1, Small), Small);
}

} // namespace

Num sin(Num X) {
  auto [Rest, Quadrant] = reduce(X);
  return flipSign(sineOrCosine(Rest, isOdd(Quadrant)),
                  asSign(Quadrant, 1) ^ bitsOf(X));
}

Num cos(Num X) {
  auto [Rest, Quadrant] = reduce(X);
  return flipSign(sineOrCosine(Rest, !isOdd(Quadrant)),
                  asSign(Quadrant + 1, 1));
}

Num tan(Num X) {
  auto [Rest, Quadrant] = reduce(X);
  Num Z = Rest * Rest;
  Num Sine = oddPolynomial(Rest, Z, tables::Sin);
  Num Cosine = mulAdd(Z, polynomial(Z, tables::Cos(Z)), 1);
  Num Odd = isOdd(Quadrant);
  return flipSign(select(Odd, Cosine, Sine) / select(Odd, Sine, Cosine),
                  asSign(Quadrant, 0) ^ bitsOf(X));
}

Num asin(Num X) {
  Num IsSmall = abs(X) <= 0.5;
  Num Arc = smallArcsine(abs(X), IsSmall);
  return copySign(select(IsSmall, Arc, quartersMinus(1, Arc + Arc)), X);
}

Num acos(Num X) {
  Num IsSmall = abs(X) <= 0.5;
  Num Arc = smallArcsine(abs(X), IsSmall);
  return select(IsSmall, quartersMinus(1, copySign(Arc, X)),
                select(X < 0, quartersMinus(2, Arc + Arc), Arc + Arc));
}

Num atan(Num X) {
  Num Size = abs(X);
  Num Inverted = Size > 1;
  return copySign(arctangent(select(Inverted, 1 / Size, Size), Inverted), X);
}

Num atan2(Num Y, Num X) {
  Num Rise = abs(Y);
  Num Run = abs(X);
  Num Steep = Rise > Run;
  Num Ratio = select(Steep, Run, Rise) / select(Steep, Rise, Run);
  // Two zeros and two infinities have no quotient.
  Ratio = select(Rise == Run, select(Run == 0, Run, 1), Ratio);
  Num Arc = arctangent(Ratio, Steep);
  return copySign(select(bitsOf(X) < 0, quartersMinus(2, Arc), Arc), Y);
}

} // namespace lanewise::simd::math
