/// \file
/// The functions that need no series.

#include "lower/math/MathFunctions.h"

using namespace llvm;

namespace lanewise::lower::math {

Num ceil(Num X) { return -floor(-X); }

Num trunc(Num X) { return copySign(floor(abs(X)), X); }

// These two round no sum, so that the rounding mode does not show.

Num round(Num X) {
  Num Whole = floor(abs(X));
  return copySign(Whole + select(abs(X) - Whole >= 0.5, Num(1).like(X), 0), X);
}

Num roundEven(Num X) {
  Num Whole = floor(abs(X));
  Num Rest = abs(X) - Whole;
  Num IsOdd = floor(Whole * 0.5) < Whole * 0.5;
  Num GoesUp = (Rest > 0.5) | ((Rest == 0.5) & IsOdd);
  return copySign(Whole + select(GoesUp, Num(1).like(X), 0), X);
}

Num ldexp(Num X, Num Power) {
  Num Left = convert(Power, X.type()->getScalarType());
  if (X.target().scalingOf(X.type()) != Target::Scaling::None)
    return scale(X, Left);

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

/// The largest quotient that one division gives closely enough.
static constexpr double Digit = 0x1p22;

/// X mod Y, for positive numbers whose \p Quotient is at most a digit.
static Num shortRemainder(Num X, Num Y, Num Quotient) {
  // The quotient may have been rounded up to the next integer.
  Num Count = floor(Quotient);
  if (!X.builder().HasFMA)
    Count = select(Count * Y == Infinity, Count - 1, Count);
  Num Rest = residual(-Count, Y, X);
  return select(X < Y, X, select(Rest < 0, Rest + Y, Rest));
}

/// The same for any quotient, by long division.
static Num longRemainder(Num X, Num Y) {
  Num Shifted = Y;
  repeatWhileAny(&Shifted, [&] {
    Num IsShort = (X / Shifted > Digit) & (X < Infinity) & (Shifted > 0);
    Shifted = select(IsShort, Shifted * Digit, Shifted);
    return IsShort;
  });
  repeatWhileAny({&X, &Shifted}, [&] {
    X = shortRemainder(X, Shifted, X / Shifted);
    Num GoesOn = Shifted > Y;
    Shifted = select(GoesOn, Shifted * (1 / Digit), Shifted);
    return GoesOn;
  });
  return X;
}

Num fmod(Num X, Num Y) {
  Num Divisor = abs(Y);
  Num Quotient = abs(X) / Divisor;
  Num Rest = shortRemainder(abs(X), Divisor, Quotient);
  // The last bits of such a divisor are denormal, and may be flushed to zero.
  double Room = std::ldexp(1, X.fractionBits() + 1);
  Num IsTiny = Divisor < std::ldexp(Room, 1 - X.bias());
  ifAny((Quotient > Digit) | IsTiny, &Rest, [&] {
    Num Scale = select(IsTiny, Num(Room).like(X), 1);
    Num Scaled = Divisor * Scale;
    Rest = longRemainder(longRemainder(abs(X), Scaled) * Scale, Scaled) / Scale;
  });
  return copySign(Rest, X);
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

} // namespace lanewise::lower::math
