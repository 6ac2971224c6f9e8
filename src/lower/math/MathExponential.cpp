/// \file
/// The exponentials, and what is made of them. Each writes its argument as
/// n ln(2) + r, takes e^r from a polynomial, and scales that by 2^n.

#include "lower/math/MathFunctions.h"
#include "lower/math/MathTables.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanewise::lower::math {

namespace {

/// A multiple of 1 / Steps, both as a real and, times Steps, in the low bits of
/// an integer.
struct Power {
  Num Real, Bits;
  unsigned Steps;
};

/// The one nearest to X * Factor.
Power nearestPower(Num X, double Factor, unsigned Steps = 1) {
  double Shift = shifter(X) / Steps;
  Num Sum = Factor == 1 ? X + Shift : mulAdd(X, Factor, Shift);
  return {.Real = Sum - Shift, .Bits = bitsOf(Sum), .Steps = Steps};
}

/// X - N ln(2), of which the high part is exact.
Pair reduce(Pair X, const Power &N) {
  ArrayRef<double> Ln2 = tables::Ln2(X.High);
  return {mulAdd(N.Real, -Ln2[0], X.High), mulAdd(N.Real, -Ln2[1], X.Low)};
}

Num reduce(Num X, const Power &N) {
  ArrayRef<double> Ln2 = tables::Ln2(X);
  return mulAdd(N.Real, -Ln2[1], mulAdd(N.Real, -Ln2[0], X));
}

/// Y * 2^floor(N), for Y from 1/2 to 2. Where N is far out of range or a NaN, Y
/// may be anything, so no caller has to limit its argument.
Num scale(Num Y, const Power &N) {
  auto Limited = [&] {
    int64_t Kept = (int64_t{2} << Y.fractionBits()) - 1;
    return fromBits((bitsOf(Y) & Kept) | bitsOf(Num(0.5).like(Y)));
  };
  Target::Scaling Own = Y.target().scalingOf(Y.type());
  if (Own == Target::Scaling::KeepsNaN)
    return scale(Limited(), N.Real);
  if (Own == Target::Scaling::LosesNaN)
    return atLeast(scale(Limited(), N.Real), atMost(N.Real, 0));

  int Fine = Log2_32(N.Steps);
  Num Exponent = (N.Bits & -int64_t{N.Steps}) << (Y.fractionBits() - Fine);
  Num Result = fromBits(bitsOf(Y) + Exponent);
  ifAny(!(abs(N.Real) <= Y.bias() - 2), &Result, [&] {
    // Two factors reach the denormals and infinity, with one rounding.
    Num Near = clamp(N.Real, -1.5 * Y.bias(), 1.5 * Y.bias());
    Num Whole = bitsOf(Near + shifter(Y) / N.Steps) >> Fine;
    Num Half = Whole >> 1;
    Result =
        select(Near == Near,
               Limited() * powerOfTwo(Half) * powerOfTwo(Whole - Half), Near);
  });
  return Result;
}

/// How finely to divide the powers of two. A table shortens the polynomial.
unsigned stepsFor(Num X) {
  size_t Steps = tables::ExpSteps(X).size();
  return canLookUp(X, Steps) ? Steps : 1;
}

/// 2^N * e^(Rest * Unit).
Num exponential(const Power &N, Num Rest, double Unit) {
  SmallVector<double> Series(tables::ExpNearStep(Rest));
  if (N.Steps == 1) {
    Series = {1};
    append_range(Series, tables::Exp(Rest));
  }
  for (auto [Index, Coefficient] : enumerate(Series))
    Coefficient *= std::pow(Unit, Index + 1);
  Num Slope = polynomial(Rest, Series);
  if (N.Steps == 1)
    return scale(mulAdd(Rest, Slope, 1), N);
  Num Step = lookUp(tables::ExpSteps(Rest), N.Bits);
  return scale(mulAdd(Step * Rest, Slope, Step), N);
}

/// (e^X + Addend) / 4, which is finite wherever sinh and cosh are.
/// Requires: X is between -80 and a little past where those overflow.
Num quarterExpPlus(Num X, double Addend) {
  Power N = nearestPower(X, numbers::log2e);
  Num Rest = reduce(X, N);
  Num Growth = mulAdd(Rest * Rest, polynomial(Rest, tables::Exp(X)), Rest);
  Num Scale = powerOfTwo(N.Bits - 2);
  return mulAdd(Scale, Growth, Addend == 0 ? Scale : Scale + Addend / 4);
}

Num limitGrowth(Num X) { return atMost(X, X.isDouble() ? 710.6 : 89.6); }

/// For a function that is X near 0, where \p Result may have underflowed.
Num unlessTiny(Num X, Num Result) {
  return select(abs(X) < 0x1p-60, X, Result);
}

/// erfc, for an argument that is not negative.
Num upperTail(Num X) {
  X = atMost(X, X.isDouble() ? 28 : 10.25);
  Num Excess = polynomial(mulAdd(X / (X + 3), 2, -1), tables::Erfc(X));
  Num Inverse = 0.5 / (X + 0.5);
  return mulAdd(Excess, Inverse, Inverse) * preciseExp(exactProduct(-X, X));
}

} // namespace

Num exp(Num X) {
  Power N = nearestPower(X, numbers::log2e, stepsFor(X));
  return exponential(N, reduce(X, N), 1);
}

Num exp2(Num X) {
  Power N = nearestPower(X, 1, stepsFor(X));
  return exponential(N, X - N.Real, numbers::ln2);
}

Num preciseExp(Pair X) {
  Power N = nearestPower(X.High, numbers::log2e);
  auto [High, Low] = reduce(X, N);
  Num Rest = High + Low;
  Pair Sum = exactSum(1, High);
  Num Tail = mulAdd(Rest * Rest, polynomial(Rest, tables::Exp(Rest)), Low);
  return scale(Sum.High + (Sum.Low + Tail), N);
}

Num exp10(Num X) {
  ArrayRef<double> Ln10 = tables::Ln10(X);
  auto [High, Low] = exactProduct(X, Ln10[0]);
  return preciseExp({High, mulAdd(X, Ln10[1], Low)});
}

Num expm1(Num X) {
  return unlessTiny(X, 4 * quarterExpPlus(limitGrowth(atLeast(X, -40)), -1));
}

Num sinh(Num X) {
  Num Q = quarterExpPlus(limitGrowth(abs(X)), -1);
  return unlessTiny(X, copySign(mulAdd(Q, 2, Q / (Q + 0.25) * 0.5), X));
}

Num cosh(Num X) {
  Num Q = quarterExpPlus(limitGrowth(abs(X)), 0);
  return mulAdd(Q, 2, 0.125 / Q);
}

Num tanh(Num X) {
  Num Size = atMost(abs(X), 20);
  Num Q = quarterExpPlus(Size + Size, -1);
  return unlessTiny(X, copySign(Q / (Q + 0.5), X));
}

Num erf(Num X) {
  Num Size = atMost(abs(X), 6);
  Num Series = polynomial(Size * Size, tables::Erf(X));
  // Alone, the product could be flushed to zero.
  Num Small =
      X.builder().HasFMA ? mulAdd(Size, Series, Size) : Size * (Series + 1);
  return copySign(select(Size < 1, Small, 1 - upperTail(Size)), X);
}

Num erfc(Num X) {
  Num Tail = upperTail(abs(X));
  return select(X < 0, 2 - Tail, Tail);
}

} // namespace lanewise::lower::math
