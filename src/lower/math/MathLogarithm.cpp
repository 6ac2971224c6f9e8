/// \file
/// The logarithms, and what is made of them. Each writes its argument as
/// m * 2^k, with m within a factor of sqrt(2) of 1.

#include "lower/math/MathFunctions.h"
#include "lower/math/MathTables.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanewise::lower::math {

namespace {

/// Mantissa * 2^Exponent. The exponent is -inf for 0 and inf for inf. One of
/// the two is a NaN for a NaN or a negative number.
struct Factored {
  Num Mantissa, Exponent;
};

Factored factorNormal(Num X) {
  Num Lowest = bitsOf(Num(numbers::inv_sqrt2).like(X));
  Num Offset = bitsOf(X) - Lowest;
  int64_t Fraction = (int64_t{1} << X.fractionBits()) - 1;
  return {fromBits((Offset & Fraction) + Lowest),
          toReal(Offset >> X.fractionBits())};
}

Factored factor(Num X) {
  if (X.target().splitsReals(X.type())) {
    auto [Mantissa, Exponent] = splitReals(X);
    Num Above = Mantissa > numbers::sqrt2;
    return {select(Above, Mantissa * 0.5, Mantissa),
            select(Above, Exponent + 1, Exponent)};
  }
  Factored Result = factorNormal(X);
  double LeastNormal = std::ldexp(1, 1 - X.bias());
  // One more in the exponent makes infinity and NaN negative.
  Num Raised = fromBits(bitsOf(X) + bitsOf(Num(LeastNormal).like(X)));
  ifAny(
      !(Raised >= 2 * LeastNormal), {&Result.Mantissa, &Result.Exponent}, [&] {
        Num Tiny = X < LeastNormal;
        Result = factorNormal(select(Tiny, X * 0x1p64, X));
        Num Power = select(Tiny, Result.Exponent - 64, Result.Exponent);
        Power = select(X < Infinity, Power, X);
        Result.Exponent = select(X == 0, -Infinity, select(X < 0, NaN, Power));
      });
  return Result;
}

/// ln(Mantissa), as Step + Rest: a table's entry or nothing, and the remainder.
struct MantissaLog {
  std::optional<Num> Step;
  Num Rest;
};

MantissaLog logOfMantissa(Num M) {
  auto NearOne = [](Num F, const Table &Series) {
    return mulAdd(F * F, polynomial(F, Series(F)), F);
  };
  if (canLookUp(M, tables::LogSteps(M).size())) {
    Num Index = bitsOf(M + shifter(M) / 16);
    Num F = mulAdd(M, lookUp(tables::LogInverses(M), Index), -1);
    return {lookUp(tables::LogSteps(M), Index),
            NearOne(F, tables::LogNearStep)};
  }
  Num F = M - 1;
  if (!M.isDouble())
    return {std::nullopt, NearOne(F, tables::Log)};
  // With S = F / (1 + F/2), which is F - S * F/2, the series is a third as
  // long.
  Num S = F / mulAdd(F, 0.5, 1);
  Num Z = S * S;
  Num Series = mulAdd(Z, polynomial(Z, tables::LogRatio(M)), 1.0 / 12);
  return {std::nullopt, mulAdd(S, mulAdd(Z, Series, F * -0.5), F)};
}

Num logOf(Factored X) {
  auto [Step, Rest] = logOfMantissa(X.Mantissa);
  return Step ? mulAdd(X.Exponent, numbers::ln2, *Step) + Rest
              : mulAdd(X.Exponent, numbers::ln2, Rest);
}

/// ln(X) to some ten bits more, which `pow` multiplies up. Where the high part
/// is not finite, the low part is a NaN.
Pair preciseLog(Num X) {
  auto [M, Exponent] = factor(X);
  Num F = M - 1;
  Num Inverse = 1 / mulAdd(F, 0.5, 1);
  Num S = roundedProduct(F, Inverse);
  Num Error = residual(S, F * -0.5, F - S) * Inverse;

  // The series is S + S^3 / 12 + S^5 P(S^2), and its slope 1 / (1 - S^2 / 4).
  auto [Z, ZLow] = exactProduct(S, S);
  ArrayRef<double> Twelfth = tables::Twelfth(X);
  Num Tail = polynomial(Z, tables::LogRatio(X));
  Pair Sum{0, 0};
  if (X.isDouble()) {
    auto [Cube, CubeLow] = exactProduct(Z, S);
    Pair Series = exactSum(Twelfth[0], mulAdd(Z, Tail, Twelfth[1]));
    auto [Term, TermLow] = exactProduct(Cube, Series.High);
    TermLow = mulAdd(Cube, Series.Low, TermLow);
    TermLow = mulAdd(mulAdd(ZLow, S, CubeLow), Series.High, TermLow);
    Sum = exactSum(S, Term);
    Sum.Low =
        Sum.Low + mulAdd(Error, polynomial(Z, {1, 0.25, 0.0625}), TermLow);
  } else {
    // Floats overflow at a lower power, so the second term may be rounded.
    Num Cube = Z * S;
    Num Series = mulAdd(Z, Tail, Twelfth[0]);
    Sum.High = mulAdd(Cube, Series, S);
    Sum.Low =
        mulAdd(Error, mulAdd(Z, 0.25, 1), mulAdd(Cube, Series, S - Sum.High));
  }

  ArrayRef<double> Ln2 = tables::Ln2(X);
  auto [High, Low] = exactSum(Exponent * Ln2[0], Sum.High);
  return {High, mulAdd(Exponent, Ln2[1], Sum.Low) + Low};
}

/// ln(1 + X), plus ln(2) where \p Doubled holds.
Num logOnePlus(Num X, std::optional<Num> Doubled = {}) {
  Num Sum = X + 1;
  Factored Parts = factor(Sum);
  if (Doubled)
    Parts.Exponent = select(*Doubled, Parts.Exponent + 1, Parts.Exponent);
  // What the sum lost, times the slope. That is a NaN at -1 and at infinity.
  Num Lost = (X - (Sum - 1)) / Sum;
  return logOf(Parts) + select(abs(Lost) < 1, Lost, 0);
}

/// From here on, X + sqrt(X^2 + 1) is 2 X.
constexpr double Large = 0x1p30;

/// pow for the exponents that take one operation.
std::optional<Num> simplePow(Num X, Num Y) {
  const APFloat *Known = nullptr;
  if (!all_equal(Y.registers()) ||
      !match(Y.registers().front(), PatternMatch::m_APFloat(Known)))
    return std::nullopt;
  if (Known->isExactlyValue(1))
    return X;
  if (Known->isExactlyValue(2))
    return X * X;
  if (Known->isExactlyValue(-1))
    return 1 / X;
  if (Known->isExactlyValue(0.5))
    return select(X == -Infinity, Infinity, abs(sqrt(X)));
  return std::nullopt;
}

} // namespace

Num log(Num X) { return logOf(factor(X)); }

Num log2(Num X) {
  auto [Mantissa, Exponent] = factor(X);
  auto [Step, Rest] = logOfMantissa(Mantissa);
  return mulAdd(Step ? *Step + Rest : Rest, numbers::log2e, Exponent);
}

Num log10(Num X) {
  ArrayRef<double> Factor = tables::Log10E(X);
  Pair Log = preciseLog(X);
  auto [High, Low] = exactProduct(Log.High, Factor[0]);
  Low = mulAdd(Log.Low, Factor[0], mulAdd(Log.High, Factor[1], Low));
  return select(abs(High) < Infinity, High + Low, High);
}

Num log1p(Num X) { return copySign(logOnePlus(X), X); }

Num asinh(Num X) {
  Num Size = abs(X);
  Num Square = Size * Size;
  Num Excess = Size + Square / (1 + sqrt(Square + 1));
  Num IsLarge = Size > Large;
  return copySign(logOnePlus(select(IsLarge, Size - 1, Excess), IsLarge), X);
}

Num acosh(Num X) {
  Num Above = select(X < 1, NaN, X - 1);
  Num Excess = Above + sqrt(mulAdd(Above, Above, Above + Above));
  Num IsLarge = X > Large;
  return logOnePlus(select(IsLarge, Above, Excess), IsLarge);
}

Num atanh(Num X) {
  Num Size = abs(X);
  return copySign(0.5 * logOnePlus((Size + Size) / (1 - Size)), X);
}

Num pow(Num X, Num Y) {
  if (std::optional<Num> Simple = simplePow(X, Y))
    return *Simple;
  Num Size = abs(X);
  Pair Log = preciseLog(Size);
  auto [High, Low] = exactProduct(Y, Log.High);
  Num Result = preciseExp({High, mulAdd(Y, Log.Low, Low)});
  ifAny((bitsOf(X) < 0) | (High != High), &Result, [&] {
    Num IsWhole = roundToNearest(Y) == Y;
    Num IsOdd = IsWhole & (roundToNearest(Y * 0.5) != Y * 0.5);
    Result = select((Y == 0) | (Size == 1), 1, Result);
    Result = select(IsOdd, copySign(Result, X), Result);
    Result = select((X < 0) & (X > -Infinity) & !IsWhole, NaN, Result);
  });
  return Result;
}

Num cbrt(Num X) {
  auto [Mantissa, Exponent] = factor(abs(X));
  Num Third = mulAdd(Exponent, 1.0 / 3, shifter(X));
  Num Spare = mulAdd(Third - shifter(X), -3, Exponent);
  Num Y = Mantissa * powerOfTwo(bitsOf(Spare + shifter(X)));

  // Newton's method needs no division for the inverse of the root.
  Num Inverse = polynomial(Y, tables::Cbrt(X));
  for (int Steps = X.isDouble() ? 3 : 2; Steps != 0; --Steps)
    Inverse = mulAdd(mulAdd(Inverse * Inverse, Inverse * -Y, 1),
                     Inverse * (1.0 / 3), Inverse);
  Num Slope = Inverse * Inverse;
  Num Root = Y * Slope;
  auto [Square, SquareLow] = exactProduct(Root, Root);
  Num Excess = mulAdd(SquareLow, Root, residual(Square, Root, -Y));
  Root = mulAdd(Excess, Slope * (-1.0 / 3), Root) * powerOfTwo(bitsOf(Third));
  return select(abs(Exponent) < Infinity, copySign(Root, X), X);
}

} // namespace lanewise::lower::math
