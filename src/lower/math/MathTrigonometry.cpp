/// \file
/// The trigonometric functions and their inverses.

#include "lower/math/MathFunctions.h"
#include "lower/math/MathTables.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::lower::math {

namespace {

/// Up to here, a few parts of pi/2 reduce an angle well enough.
constexpr double LargestOrdinary = 0x1p17;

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

/// Keeps the optimizer from making more code of a loop that hardly ever runs.
void keepRolled(Instruction &Latch) {
  LLVMContext &Context = Latch.getContext();
  Latch.setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          Context, nullptr, {},
          MDNode::get(Context,
                      MDString::get(Context, "llvm.loop.disable_nonforced"))));
}

/// Reduces each lane in turn, in a loop that calls nothing.
Angle reduceEachLane(Num X) {
  Builder &IR = X.builder();
  auto *Reals = cast<FixedVectorType>(X.type());
  VectorType *Integers = VectorType::getInteger(Reals);
  Type *Real = Reals->getElementType();
  unsigned Width = Reals->getNumElements();
  unsigned Count = X.registers().size() * Width;
  BasicBlock &Entry = IR.function().front();
  auto CreateArray = [&] {
    return IRBuilder<>(&Entry.front())
        .CreateAlloca(ArrayType::get(Real, Count));
  };
  AllocaInst *Rests = CreateArray();
  AllocaInst *Quadrants = CreateArray();
  for (auto [Index, Register] : enumerate(X.registers()))
    IR.CreateAlignedStore(Register, IR.CreateConstGEP1_32(Reals, Rests, Index),
                          Rests->getAlign());

  Instruction *Next = &*IR.GetInsertPoint();
  auto [Body, Lane] =
      SplitBlockAndInsertSimpleForLoop(IR.getInt64(Count), Next->getIterator());
  keepRolled(*Body->getParent()->getTerminator());
  IR.SetInsertPoint(Body->getParent(), Body->getIterator());
  Value *Own = IR.CreateGEP(Real, Rests, Lane);
  auto [Rest, Quadrant] = reduceExactly(
      IR, IR.CreateFPExt(IR.CreateLoad(Real, Own), IR.getDoubleTy()));
  IR.CreateStore(IR.CreateFPTrunc(Rest, Real), Own);
  IR.CreateStore(IR.CreateTrunc(Quadrant, Integers->getElementType()),
                 IR.CreateGEP(Real, Quadrants, Lane));

  IR.SetInsertPoint(Next);
  auto Load = [&](Type *Ty, AllocaInst *Array) -> Num {
    return {IR,
            map_to_vector<4>(seq(Count / Width), [&](unsigned At) -> Value * {
              return IR.CreateAlignedLoad(
                  Ty, IR.CreateConstGEP1_32(Ty, Array, At), Array->getAlign());
            })};
  };
  return {Load(Reals, Rests), Load(Integers, Quadrants)};
}

/// \p X, within an eighth of a turn. The quadrant has other bits above its two.
Angle reduce(Num X) {
  Builder &IR = X.builder();
  if (auto Known = IR.Angles.find(X.registers()); Known != IR.Angles.end())
    return Known->second;

  Num Sum = mulAdd(X, 2 * numbers::inv_pi, shifter(X));
  // As the parts are positive, -0 stays as it is.
  Type *Exact = IR.HasFMA ? X.type()->getScalarType() : IR.getDoubleTy();
  Num Turns = convert(Sum - shifter(X), Exact);
  Num Rest = convert(X, Exact);
  for (double Part :
       IR.HasFMA ? tables::HalfPiParts(X) : tables::HalfPiShortParts(X))
    Rest = mulAdd(Turns, -Part, Rest);
  Rest = convert(Rest, X.type()->getScalarType());

  Num Quadrant = bitsOf(Sum);
  Num IsHuge = abs(X) > LargestOrdinary;
  ifAny(IsHuge, {&Rest, &Quadrant}, [&] {
    Angle Far = reduceEachLane(select(IsHuge, abs(X), LargestOrdinary));
    // The difference makes a NaN of infinity.
    Rest = select(IsHuge, flipSign(Far.Rest, bitsOf(X)) + (X - X), Rest);
    Quadrant =
        select(IsHuge, select(X < 0, 0 - Far.Quadrant, Far.Quadrant), Quadrant);
  });
  return IR.Angles.try_emplace(X.registers(), Rest, Quadrant).first->second;
}

/// Moves bit \p Bit of \p Integer to the top.
Num asSign(Num Integer, int Bit) {
  return Integer << (Integer.type()->getScalarSizeInBits() - 1 - Bit);
}

Num isOdd(Num Integer) {
  // Other machines select by the top bit.
  return Integer.target().hasMaskRegisters(Integer.type())
             ? (Integer & 1) != 0
             : asSign(Integer, 0) < 0;
}

/// The sine of X + Quarters * pi/2.
Num sineAfter(Num X, int Quarters) {
  auto [Rest, Quadrant] = reduce(X);
  Num IsCosine = Quarters == 0 ? isOdd(Quadrant) : !isOdd(Quadrant);
  Num Z = Rest * Rest;
  Num Series = 0;
  if (canLookUp(X, 2) && !X.target().hasMaskRegisters(X.type())) {
    // Here multiplications are scarcer than shuffles.
    for (auto [Sine, Cosine] :
         zip_equal(reverse(tables::Sin(X)), reverse(tables::Cos(X)))) {
      std::array Both{Sine, Cosine};
      Num Coefficient = lookUp({Both[Quarters], Both[1 - Quarters]}, Quadrant);
      Series =
          Series.isLiteral() ? Coefficient : mulAdd(Series, Z, Coefficient);
    }
  } else {
    Series = select(IsCosine, polynomial(Z, tables::Cos(X)),
                    polynomial(Z, tables::Sin(X)));
  }
  Num Even = mulAdd(Z, Series, 1);
  return flipSign(select(IsCosine, Even, Even * Rest),
                  asSign(Quadrant + Quarters, 1));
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

Num sin(Num X) { return sineAfter(X, 0); }

Num cos(Num X) { return sineAfter(X, 1); }

Num tan(Num X) {
  auto [Rest, Quadrant] = reduce(X);
  Num Small = oddPolynomial(Rest, Rest * Rest, tables::Tan);
  return select(isOdd(Quadrant), -1 / Small, Small);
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

} // namespace lanewise::lower::math
