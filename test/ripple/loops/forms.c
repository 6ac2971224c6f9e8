// Every canonical form of an annotated loop runs the iterations that it would
// run without its annotation.
// RUN: %run-everywhere --like-sequential %s --targets=avx512,neon
// RUN: %run-everywhere --like-sequential %s --targets=avx2 --levels=2 -fwrapv
// RUN: %run-everywhere --like-sequential %s --targets=sse2 --levels=1 \
// RUN:   -fsanitize=implicit-conversion

#include "loops.h"
#include <limits.h>

// For where a semicolon that is left behind would change the parse.
#ifdef SEQUENTIAL
#define ANNOTATE(...)
#else
#define ANNOTATE(...) ripple_parallel(__VA_ARGS__);
#endif

LOOP(inclusive) {
  OVER(16);
  for (int I = 1; I <= N; I++)
    Out[I - 1] = A[I - 1] + I;
  return 0;
}

LOOP(descending) {
  int I;
  OVER(16);
  for (I = N - 1; I >= 0; --I)
    Out[I] = A[I] + I;
  return I;
}

LOOP(descendingUnsigned) {
  size_t I;
  OVER(8);
  for (I = N; I > 0; I--)
    Out[I - 1] = A[N - I];
  return I;
}

LOOP(boundOnTheLeft) {
  long I;
  OVER(7);
  for (I = 0; N > I; I = 3 + I)
    Out[I] = A[I];
  return I;
}

LOOP(notEqual) {
  OVER(16);
  for (unsigned I = 0; I != N; ++I)
    Out[I] = A[I];
  ripple_parallel(BS, 0);
  for (int I = N; I != 0; I = I - 1)
    Out[I - 1] += B[I - 1];
  return 0;
}

LOOP(variableStep) {
  int I, Step = N % 4 + 1;
  OVER(4);
  for (I = 0; I < N; I += Step)
    Out[I] = A[I];
  int Back = -Step, J;
  ripple_parallel(BS, 0);
  for (J = N - 1; J >= 0; J += Back)
    Out[J] += B[J];
  return I * 1000 + J;
}

LOOP(offsetTest) {
  int I;
  OVER(8);
  for (I = 0; I + 1 < N; I += 2)
    Out[I] = A[I] + A[I + 1];
  return I;
}

LOOP(noInitializer) {
  int I = N / 3;
  OVER(8);
  for (; I < (N < 50 ? N : 50); I += 1)
    Out[I] = I;
  return I;
}

LOOP(nearIntMax) {
  int I;
  OVER(16);
  for (I = INT_MAX - N; I < INT_MAX; ++I)
    Out[I - (INT_MAX - N)] = I;
  return I;
}

LOOP(nearIntMin) {
  int I;
  OVER(16);
  for (I = INT_MIN + N; I > INT_MIN; --I)
    Out[I - INT_MIN - 1] = I;
  return I;
}

LOOP(nearUnsignedMax) {
  unsigned I;
  OVER(16);
  for (I = UINT_MAX - N; I < UINT_MAX; ++I)
    Out[UINT_MAX - 1 - I] = I >> 1;
  return I;
}

LOOP(acrossIntMax) {
  unsigned First = INT_MAX - 9U;
  OVER(16);
  for (unsigned I = First; I < First + N; ++I)
    Out[I - First] =
        ((int)I < 0) + 2 * ((long)(int)I < 5) + 4 * (I < First + 20);
  return 0;
}

LOOP(nearLongMax) {
  long I;
  OVER(16);
  for (I = LONG_MAX - N; I < LONG_MAX; ++I)
    Out[LONG_MAX - 1 - I] = (I & 255) + (I < LONG_MAX - 4);
  return I;
}

LOOP(nearSizeMax) {
  size_t I;
  OVER(16);
  for (I = SIZE_MAX - N; I < SIZE_MAX; ++I)
    Out[SIZE_MAX - 1 - I] = (I & 255) + (I + 3 < 2);
  return I;
}

LOOP(wholeRangeOfLong) {
  long Step = LONG_MAX / 50, Sum = 0;
  OVER(16);
  for (long I = LONG_MIN; I < (N - 50) * Step - 100 * (N > 0); I += Step)
    Sum += I % 1000;
  return ripple_reduceadd(1, Sum);
}

LOOP(narrowCounters) {
  unsigned char I;
  signed char J;
  OVER(32);
  for (I = 255 - N; I < 255; ++I)
    Out[254 - I] = I;
  ripple_parallel(BS, 0);
  for (J = N - 128; J > -128; --J)
    Out[J + 127] += J;
  ripple_parallel(BS, 0);
  for (short K = SHRT_MAX - N; K < SHRT_MAX; K += 1)
    Out[SHRT_MAX - 1 - K] += K;
  return I * 1000 + J;
}

LOOP(wrapsRoundToItsBound) {
  unsigned char I, End = 250 + N;
  OVER(16);
  for (I = 250; I != End; ++I)
    Out[(unsigned char)(I - 250)] = I;
  return I;
}

LOOP(mixedSignedness) {
  OVER(16);
  for (int I = 0; I < (size_t)N; ++I)
    Out[I] = I;
  ripple_parallel(BS, 0);
  for (unsigned I = 0; I < (long long)N - 2; ++I)
    Out[I] += A[I];
  return 0;
}

LOOP(pointers) {
  const int *P;
  OVER(16);
  for (P = A; P < A + N; ++P)
    Out[P - A] = *P;
  ripple_parallel(BS, 0);
  for (int *Q = Out + N; Q != Out; --Q)
    Q[-1] *= 3;
  ripple_parallel(BS, 0);
  for (int *Q = Out; Q < Out + N - N % 3; Q += 3)
    Q[2] = Q[0] + Q[1];
  return P - A;
}

LOOP(full) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel_full(BS, 0);
  for (int I = 0; I < N / 8 * 8; ++I)
    Out[I] = A[I];
  return 0;
}

LOOP(peel) {
  int I;
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel_peel(BS, 0);
  for (I = 0; I < N; ++I)
    Out[I] = A[I] > 0 ? A[I] : B[I];
  return I;
}

LOOP(peelSum) {
  int Sum = 0;
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel_peel(BS, 0);
  for (int I = 0; I < N; ++I)
    Sum += A[I];
  return ripple_reduceadd(1, Sum);
}

LOOP(severalDimensions) {
  ripple_block_t BS = ripple_set_block_shape(0, 4, 3, 2);
  ripple_parallel(BS, 0, 1);
  for (int I = 0; I < N; ++I)
    Out[I] = A[I];
  ripple_parallel(BS, 2, 0, 1);
  for (int I = 0; I < N; ++I)
    Out[I] += B[I] * I;
  return 0;
}

LOOP(nested) {
  int Width = N % 7 + 5;
  ripple_block_t BS = ripple_set_block_shape(0, 4, 3);
  ripple_parallel(BS, 1);
  for (int Y = 0; Y < N / Width; ++Y) {
    int Row = B[Y];
    ripple_parallel(BS, 0);
    for (int X = 0; X < Width; ++X)
      Out[Y * Width + X] = A[X] * Row;
  }
  return 0;
}

// clang-format off
LOOP(nestedWithoutBraces) {
  ripple_block_t BS = ripple_set_block_shape(0, 4, 3);
  if (N > 3)
    ANNOTATE(BS, 1)
    for (int Y = 0; Y < N / 9; ++Y)
      ANNOTATE(BS, 0)
      for (int X = 0; X < 9; ++X)
        Out[Y * 9 + X] = A[X] - B[Y];
  else
    return 1;
  return 0;
}
// clang-format on

#ifndef SCALAR_BOUNDS_ONLY
LOOP(triangle) {
  ripple_block_t BS = ripple_set_block_shape(0, 4, 2);
  ripple_parallel(BS, 1);
  for (int Y = 0; Y < N / 10; ++Y) {
    int X, Sum = 0;
    ripple_parallel(BS, 0);
    for (X = 0; X < Y; ++X) {
      Out[Y * 10 + X] = A[X];
      Sum += A[X];
    }
    Out[Y * 10 + 9] = X + 100 * ripple_reduceadd(1, Sum);
  }
  return 0;
}
#endif

LOOP(boundInMemory) {
  struct {
    int Count;
  } Holder = {N}, *Through = &Holder;
  OVER(67);
  for (int I = 0; I < Through->Count; ++I)
    Out[I] = A[I];
  return 0;
}

LOOP(oneLane) {
  OVER(1);
  for (int I = 0; I < N; ++I)
    Out[I] = A[I];
  return 0;
}

LOOP(unrolled) {
  ripple_block_t BS = ripple_set_block_shape(0, 4);
#pragma unroll 3
  ANNOTATE(BS, 0)
  for (int I = 0; I < N; ++I) {
    int Sum = 0;
#pragma unroll
    for (int K = 0; K < 4; ++K)
      Sum += A[I] >> K;
    Out[I] = Sum;
  }
  return 0;
}
