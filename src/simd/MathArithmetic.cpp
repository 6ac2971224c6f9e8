/// \file
/// The functions that need no series.

#include "simd/MathFunctions.h"

using namespace llvm;

namespace lanewise::simd::math {

Num floor(Num X) {
  Num Nearest = roundToNearest(X);
  return Nearest - select(Nearest > X, Num(1).like(X), 0);
}

Num ceil(Num X) { return -floor(-X); }

Num trunc(Num X) { return copySign(floor(abs(X)), X); }

Num round(Num X) {
  // A whole half would carry the number just below it up to 1.
  double NearlyHalf = 0.5 - std::ldexp(1, -2 - X.fractionBits());
  return copySign(floor(abs(X) + NearlyHalf), X);
}

Num ldexp(Num X, Num Power) {
  Builder &IR = X.builder();
  Num Left(IR, IR.CreateSIToFP(Power.value(), X.type()));
  if (isAVX512(X))
    return scaleAVX512(X, Left);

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
