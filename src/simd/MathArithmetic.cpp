/// \file
/// The functions that need no series.

#include "simd/MathFunctions.h"

using namespace llvm;

namespace lanewise::simd::math {

Num ceil(Num X) { return -floor(-X); }

Num trunc(Num X) { return copySign(floor(abs(X)), X); }

Num round(Num X) {
  // A whole half would carry the number just below it up to 1.
  double NearlyHalf = 0.5 - std::ldexp(1, -2 - X.fractionBits());
  return copySign(floor(abs(X) + NearlyHalf), X);
}

Num ldexp(Num X, Num Power) {
  Num Left = convert(Power, X.type()->getScalarType());
  if (isAVX512(X))
    return scaleAVX512(X, Left);
  if (X.builder().HasSVE)
    return scaleSVE(X, Left);

  int Most = X.bias();
  auto Times = [](Num Y, Num N) {
    return Y * powerOfTwo(bitsOf(N + shifter(N)));
  };
  Num Result = Times(X, Left);
  ifAny(abs(Left) >= Most, &Result, [&] {
    // A step down stops so far short of the range that, if it rounds, the next
    // one gives 0.
    Result = X;
    for (int Steps = 2; Steps != 0; --Steps) {
      Num Step = select(Left < 1 - Most, X.fractionBits() + 2 - Most,
                        clamp(Left, 0, Most));
      Result = Times(Result, Step);
      Left = Left - Step;
    }
    Result = Times(Result, clamp(Left, 1 - Most, Most));
  });
  return Result;
}

/// X mod Y, for positive numbers whose quotient fits in half a double.
static Num smallRemainder(Num X, Num Y, Num Quotient) {
  // The quotient may have been rounded up to the next integer.
  Num Count = floor(Quotient);
  if (!X.builder().HasFMA)
    Count = select(Count * Y == Infinity, Count - 1, Count);
  Num Rest = residual(-Count, Y, X);
  return select(X < Y, X, select(Rest < 0, Rest + Y, Rest));
}

Num fmod(Num X, Num Y) {
  constexpr double Digit = 0x1p22;
  Num Rest = abs(X);
  Num Divisor = abs(Y);
  Num Quotient = Rest / Divisor;
  ifAny(Quotient > Digit, {&Rest, &Quotient}, [&] {
    // Long division, but for its last digit.
    Num Shifted = Divisor;
    repeatWhileAny(&Shifted, [&] {
      Num IsShort =
          (Rest / Shifted > Digit) & (Rest < Infinity) & (Shifted > 0);
      Shifted = select(IsShort, Shifted * Digit, Shifted);
      return IsShort;
    });
    repeatWhileAny({&Rest, &Shifted}, [&] {
      Num GoesOn = Shifted > Divisor;
      Rest =
          select(GoesOn, smallRemainder(Rest, Shifted, Rest / Shifted), Rest);
      Shifted = select(GoesOn, Shifted * (1 / Digit), Shifted);
      return GoesOn;
    });
    Quotient = Rest / Divisor;
  });
  return copySign(smallRemainder(Rest, Divisor, Quotient), X);
}

Num hypot(Num X, Num Y) {
  auto Length = [](Num A, Num B) { return mulAdd(A, A, B * B); };
  double Far = std::ldexp(1, X.bias() * 3 / 4);
  Num Square = Length(X, Y);
  Num Result = sqrt(Square);
  Num IsLarge = Square > Far;
  ifAny(IsLarge | !(Square >= 1 / Far), &Result, [&] {
    Num One = Num(1).like(X);
    Num Scale = select(IsLarge, 1 / Far, select(Square < 1 / Far, Far, One));
    Result = select((abs(X) == Infinity) | (abs(Y) == Infinity), Infinity,
                    sqrt(Length(X * Scale, Y * Scale)) / Scale);
  });
  return Result;
}

} // namespace lanewise::simd::math
