// Sums of narrow terms, whichever instructions add them, are exact.
// RUN: %run-everywhere --levels=2 %s
// RUN: %run-everywhere --levels=2 --targets=sse2 %s -mssse3
// RUN: %run-everywhere --levels=2 --targets=sve128,sve256 %s -march=armv9-a+i8mm
// RUN: %if runs-avx512 %{ %run-everywhere --levels=2 --targets=avx512 %s -march=native %}

#include "check.h"
#include <ripple.h>

#define SUM(Name, Lanes, Total, Left, Right, Statement)                        \
  KERNEL static Total Name(const Left *A, const Right *B, int N, uint8_t Z) {  \
    ripple_block_t BS = ripple_set_block_shape(0, Lanes);                      \
    Total S = ripple_id(BS, 0) == 1 ? 7 : 0;                                   \
    ripple_parallel(BS, 0);                                                    \
    for (int I = 0; I < N; ++I)                                                \
      Statement;                                                               \
    return ripple_reduceadd(1, S);                                             \
  }                                                                            \
  __attribute__((optnone)) static void Name##Test(int N, int Pattern) {        \
    Left *A = GUARDED(Left, N);                                                \
    Right *B = GUARDED(Right, N);                                              \
    uint8_t Z = randomBits();                                                  \
    Total S = 7;                                                               \
    for (int I = 0; I < N; ++I) {                                              \
      A[I] = sample(Pattern % 4, sizeof *A);                                   \
      B[I] = sample(Pattern / 4, sizeof *B);                                   \
      Statement;                                                               \
    }                                                                          \
    CHECK_EQ(Name(A, B, N, Z), S);                                             \
  }

/// Random, or one of the extremes of either sign.
static unsigned sample(int Pattern, size_t Bytes) {
  unsigned Top = 1u << (8 * Bytes - 1);
  return (unsigned[]){randomBits(), Top, Top - 1, -1}[Pattern];
}

#define SUMS(X)                                                                \
  X(mixed, 128, int, uint8_t, int8_t, S += A[I] * B[I])                        \
  X(bothSigned, 64, int, int8_t, int8_t, S += A[I] * B[I])                     \
  X(bothUnsigned, 32, unsigned, uint8_t, uint8_t, S += A[I] * B[I])            \
  X(sevenBits, 64, int, int8_t, uint8_t, S += A[I] * (B[I] >> 1))              \
  X(nibbles, 16, int, uint8_t, uint8_t, S -= A[I] * ((B[I] & 15) - 8))         \
  X(zeroPoint, 32, int, uint8_t, int8_t, S += (A[I] - Z) * B[I])               \
  X(shorts, 32, unsigned, int16_t, int16_t, S += A[I] * B[I])                  \
  X(distance, 64, int, uint8_t, uint8_t, S += __builtin_abs(A[I] - B[I]))      \
  X(three, 32, int, int8_t, int16_t, S += A[I] + B[I] + I)                     \
  X(few, 8, int, uint8_t, int8_t, S += A[I] * B[I])                            \
  X(wide, 64, int64_t, uint8_t, int8_t, S += A[I] * B[I])                      \
  X(wideShorts, 16, int64_t, int16_t, int16_t, S += A[I] * B[I])               \
  X(count, 64, uint64_t, uint8_t, uint8_t, S += A[I] > B[I])                   \
  X(chosen, 32, int, uint8_t, int8_t, if (A[I] > Z) S += A[I] * B[I])

SUMS(SUM)

#define TEST(Name, ...) Name##Test(N, Pattern);

int main(void) {
  for (int Pattern = 0; Pattern < 16; ++Pattern)
    for (int N = Pattern; N < 300; N += 37) {
      SUMS(TEST)
    }
}
