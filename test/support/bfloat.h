/// \file
/// What the scalar `__bf16` code of a test needs and the toolchain lacks.

#ifndef LANEWISE_TEST_BFLOAT_H
#define LANEWISE_TEST_BFLOAT_H

#include <math.h>
#include <stdint.h>

/// For arguments of checks: on AArch64, Clang cannot convert `__bf16` straight
/// to `long double`.
static inline double asDouble(double X) {
  volatile double Opaque = X;
  return Opaque;
}

// x86 code calls these, which libgcc has only from version 13. WebAssembly has
// no such type.
#ifndef __wasm__
#ifdef __cplusplus
extern "C" {
#endif

__attribute__((used)) __bf16 __truncdfbf2(double X) {
  // Eight significant bits, and fewer below the least normal number.
  int Exponent = 0;
  frexp(X, &Exponent);
  int Last = (Exponent < -125 ? -125 : Exponent) - 8;
  float Exact = (float)ldexp(nearbyint(ldexp(X, -Last)), Last);
  uint16_t High = (uint16_t)(__builtin_bit_cast(uint32_t, Exact) >> 16);
  return __builtin_bit_cast(__bf16, High);
}

__attribute__((used)) __bf16 __truncsfbf2(float X) { return __truncdfbf2(X); }

#ifdef __cplusplus
}
#endif
#endif

#endif
