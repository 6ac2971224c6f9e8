/// \file
/// The math library for Ripple code: that of C, without `errno`, and with forms
/// for the 16-bit types, such as `sqrtf16` and `sqrtbf16`.
///
/// Every name but those of the three tests is a function, so `std::sqrt` and
/// the standard headers are unaffected.

#ifndef LANEWISE_RIPPLE_MATH_H
#define LANEWISE_RIPPLE_MATH_H

#include "ripple/internal/declare.h"

#ifdef __cplusplus
#include <cmath>
#define __RIPPLE_LIBM(declaration) extern "C" declaration noexcept;
#else
#include <math.h>
#define __RIPPLE_LIBM(declaration) declaration;
#endif
#define __RIPPLE_PURE(declaration)                                             \
  __RIPPLE_LIBM(__attribute__((__const__)) declaration)

// The signatures, as `(parameters)` and as `(arguments)` widened to float.
#define __RIPPLE_UNARY(T) (T x)
#define __RIPPLE_UNARY_WIDE ((float)x)
#define __RIPPLE_BINARY(T) (T x, T y)
#define __RIPPLE_BINARY_WIDE ((float)x, (float)y)
#define __RIPPLE_SCALING(T) (T x, int exponent)
#define __RIPPLE_SCALING_WIDE ((float)x, exponent)

#define __RIPPLE_THROUGH_FLOAT(T, name, wide, signature)                       \
  static __RIPPLE_WRAPPER T name signature(T) __RIPPLE_ANY_MODE {              \
    return (T)(wide)signature##_WIDE;                                          \
  }

#if __has_Float16__
#define __RIPPLE_MATH_F16(...) __RIPPLE_THROUGH_FLOAT(_Float16, __VA_ARGS__)
#else
#define __RIPPLE_MATH_F16(...)
#endif

#if __has_bf16__
#define __RIPPLE_MATH_BF16(...) __RIPPLE_THROUGH_FLOAT(__bf16, __VA_ARGS__)
#else
#define __RIPPLE_MATH_BF16(...)
#endif

/// Declares `name` for double, and with the suffixes f, l, f16 and bf16.
#define __RIPPLE_MATH(name, signature)                                         \
  __RIPPLE_PURE(double(name) signature(double))                                \
  __RIPPLE_PURE(float(name##f) signature(float))                               \
  __RIPPLE_PURE(long double(name##l) signature(long double))                   \
  __RIPPLE_MATH_F16(name##f16, name##f, signature)                             \
  __RIPPLE_MATH_BF16(name##bf16, name##f, signature)

/// The square root of `x`.
__RIPPLE_MATH(sqrt, __RIPPLE_UNARY)
/// The sine of `x` radians.
__RIPPLE_MATH(sin, __RIPPLE_UNARY)
/// The cosine of `x` radians.
__RIPPLE_MATH(cos, __RIPPLE_UNARY)
/// The tangent of `x` radians.
__RIPPLE_MATH(tan, __RIPPLE_UNARY)
/// The angle whose sine is `x`.
__RIPPLE_MATH(asin, __RIPPLE_UNARY)
/// The angle whose cosine is `x`.
__RIPPLE_MATH(acos, __RIPPLE_UNARY)
/// The angle whose tangent is `x`.
__RIPPLE_MATH(atan, __RIPPLE_UNARY)
/// The angle of the point whose ordinate is `x` and abscissa `y`.
__RIPPLE_MATH(atan2, __RIPPLE_BINARY)
/// The hyperbolic sine of `x`.
__RIPPLE_MATH(sinh, __RIPPLE_UNARY)
/// The hyperbolic cosine of `x`.
__RIPPLE_MATH(cosh, __RIPPLE_UNARY)
/// The hyperbolic tangent of `x`.
__RIPPLE_MATH(tanh, __RIPPLE_UNARY)
/// e to the power `x`.
__RIPPLE_MATH(exp, __RIPPLE_UNARY)
/// 2 to the power `x`.
__RIPPLE_MATH(exp2, __RIPPLE_UNARY)
/// 10 to the power `x`.
__RIPPLE_MATH(exp10, __RIPPLE_UNARY)
/// The natural logarithm of `x`.
__RIPPLE_MATH(log, __RIPPLE_UNARY)
/// The logarithm of `x` to base 2.
__RIPPLE_MATH(log2, __RIPPLE_UNARY)
/// The logarithm of `x` to base 10.
__RIPPLE_MATH(log10, __RIPPLE_UNARY)
/// `x` to the power `y`.
__RIPPLE_MATH(pow, __RIPPLE_BINARY)
/// `x` times 2 to the power `exponent`.
__RIPPLE_MATH(ldexp, __RIPPLE_SCALING)
/// The magnitude of `x`.
__RIPPLE_MATH(fabs, __RIPPLE_UNARY)
/// The magnitude of `x` with the sign of `y`.
__RIPPLE_MATH(copysign, __RIPPLE_BINARY)
/// `x` rounded down to an integer.
__RIPPLE_MATH(floor, __RIPPLE_UNARY)
/// `x` rounded up to an integer.
__RIPPLE_MATH(ceil, __RIPPLE_UNARY)
/// `x` rounded toward zero to an integer.
__RIPPLE_MATH(trunc, __RIPPLE_UNARY)
/// `x` rounded to an integer in the current rounding mode.
__RIPPLE_MATH(rint, __RIPPLE_UNARY)
/// Like rint, but raises no inexact exception.
__RIPPLE_MATH(nearbyint, __RIPPLE_UNARY)
/// The integer nearest to `x`, with ties away from zero.
__RIPPLE_MATH(round, __RIPPLE_UNARY)
/// The integer nearest to `x`, with ties to even.
__RIPPLE_MATH(roundeven, __RIPPLE_UNARY)

// The functions with a second result, which they store.

#define __RIPPLE_FREXP(T, tag, name)                                           \
  static __RIPPLE_WRAPPER T name(T x, int *exponent) __RIPPLE_ANY_MODE {       \
    return (T)(frexpf)((float)x, exponent);                                    \
  }
/// The fraction of `x`, from 0.5 up to 1 in magnitude. Stores its `exponent`.
__RIPPLE_F16(__RIPPLE_FREXP, frexpf16)
/// \copydoc frexpf16
__RIPPLE_BF16(__RIPPLE_FREXP, frexpbf16)

#define __RIPPLE_MODF(T, tag, name)                                            \
  static __RIPPLE_WRAPPER T name(T x, T *whole) __RIPPLE_ANY_MODE {            \
    float wide;                                                                \
    float fraction = (modff)((float)x, &wide);                                 \
    *whole = (T)wide;                                                          \
    return (T)fraction;                                                        \
  }
/// The part of `x` after the point. Stores the `whole` part.
__RIPPLE_F16(__RIPPLE_MODF, modff16)
/// \copydoc modff16
__RIPPLE_BF16(__RIPPLE_MODF, modfbf16)

/// Stores the sine and the cosine of `x` radians.
__RIPPLE_LIBM(void(sincos)(double x, double *sine, double *cosine))
/// \copydoc sincos
__RIPPLE_LIBM(void(sincosf)(float x, float *sine, float *cosine))
/// \copydoc sincos
__RIPPLE_LIBM(void(sincosl)(long double x, long double *sine,
                            long double *cosine))

#define __RIPPLE_SINCOS(T, tag, name)                                          \
  static __RIPPLE_WRAPPER void name(T x, T *sine, T *cosine)                   \
      __RIPPLE_ANY_MODE {                                                      \
    *sine = (T)(sinf)((float)x);                                               \
    *cosine = (T)(cosf)((float)x);                                             \
  }
/// \copydoc sincos
__RIPPLE_F16(__RIPPLE_SINCOS, sincosf16)
/// \copydoc sincos
__RIPPLE_BF16(__RIPPLE_SINCOS, sincosbf16)

// isnan, isinf and isfinite take any element type, integers included.
#ifdef __cplusplus

using std::isfinite;
using std::isinf;
using std::isnan;

#define __RIPPLE_CLASSIFY(T, suffix, name)                                     \
  extern "C++" __RIPPLE_WRAPPER bool name(T x) __RIPPLE_ANY_MODE {             \
    return __builtin_##name(static_cast<float>(x));                            \
  }
/// Whether `x` is a NaN.
__RIPPLE_F16(__RIPPLE_CLASSIFY, isnan)
/// Whether `x` is infinite.
__RIPPLE_F16(__RIPPLE_CLASSIFY, isinf)
/// Whether `x` is neither infinite nor a NaN.
__RIPPLE_F16(__RIPPLE_CLASSIFY, isfinite)
/// Whether `x` is a NaN.
__RIPPLE_BF16(__RIPPLE_CLASSIFY, isnan)
/// Whether `x` is infinite.
__RIPPLE_BF16(__RIPPLE_CLASSIFY, isinf)
/// Whether `x` is neither infinite nor a NaN.
__RIPPLE_BF16(__RIPPLE_CLASSIFY, isfinite)

#else

#undef isnan
#undef isinf
#undef isfinite
#define __RIPPLE_AT_LEAST_FLOAT(x) ((__typeof__((x) + 0.0f))(x))
/// Whether `x` is a NaN.
#define isnan(x) __builtin_isnan(__RIPPLE_AT_LEAST_FLOAT(x))
/// Whether `x` is infinite.
#define isinf(x) __builtin_isinf(__RIPPLE_AT_LEAST_FLOAT(x))
/// Whether `x` is neither infinite nor a NaN.
#define isfinite(x) __builtin_isfinite(__RIPPLE_AT_LEAST_FLOAT(x))

#endif

#endif
