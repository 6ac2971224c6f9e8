/// \file
/// The functions of the C library on registers of floats or of doubles.
/// docs/math.md states their errors.

#ifndef LANEWISE_LOWER_MATH_MATHFUNCTIONS_H
#define LANEWISE_LOWER_MATH_MATHFUNCTIONS_H

#include "lower/math/MathBuilder.h"

namespace lanewise::lower::math {

inline constexpr double Infinity = std::numeric_limits<double>::infinity();
inline constexpr double NaN = std::numeric_limits<double>::quiet_NaN();

// MathExponential.cpp
Num exp(Num X);
Num exp2(Num X);
Num exp10(Num X);
Num expm1(Num X);
Num sinh(Num X);
Num cosh(Num X);
Num tanh(Num X);
Num erf(Num X);
Num erfc(Num X);
/// e^X, close enough that a result which is representable comes out exactly.
Num preciseExp(Pair X);

// MathLogarithm.cpp
Num log(Num X);
Num log2(Num X);
Num log10(Num X);
Num log1p(Num X);
Num asinh(Num X);
Num acosh(Num X);
Num atanh(Num X);
Num pow(Num X, Num Y);
Num cbrt(Num X);

// MathTrigonometry.cpp
Num sin(Num X);
Num cos(Num X);
Num tan(Num X);
Num asin(Num X);
Num acos(Num X);
Num atan(Num X);
Num atan2(Num Y, Num X);

// MathArithmetic.cpp
Num ceil(Num X);
Num trunc(Num X);
Num round(Num X);
Num roundEven(Num X);
/// \p Power holds 32-bit integers.
Num ldexp(Num X, Num Power);
Num fmod(Num X, Num Y);
Num hypot(Num X, Num Y);

} // namespace lanewise::lower::math

#endif
