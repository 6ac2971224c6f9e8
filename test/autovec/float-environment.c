// Vector code traps only where the source does, rounds as the source does in
// every mode, and keeps the sign of a NaN.

// RUN: %run-everywhere %s --levels=2 -ffp-contract=off --targets=x86,neon,sve
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off --targets=x86,neon,sve -fno-math-errno %always
// RUN: %cc %{sse2} -O2 -fno-math-errno %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#define _GNU_SOURCE
#include "check.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

enum { Count = 101 };

KERNEL long findByDividing(const float *A, float Top) {
  long I = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  while (Top / A[I] >= 1)
    ++I;
  return I;
}

KERNEL long findByComparing(const double *A, const double *B) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (long I = 0;; ++I)
    if (A[I] * B[I] < 0)
      return I;
}

#define EIGHT(Do) Do(0) Do(1) Do(2) Do(3) Do(4) Do(5) Do(6) Do(7)

KERNEL void packedDivisions(float *restrict Out, const float *A,
                            const float *B) {
#define DIVIDE(J) Out[J] = B[J] != 0 ? A[J] / B[J] : 0;
  EIGHT(DIVIDE)
}

/// Five lanes, of which some are guarded from a real that no `int` holds.
KERNEL void packedConversions(int *restrict Out, const double *A,
                              const int *Wanted) {
#define CONVERT(J)                                                             \
  if (Wanted[J])                                                               \
    Out[J] = A[J] * A[J + 1];
  CONVERT(0) CONVERT(1) CONVERT(2) CONVERT(3) CONVERT(4)
}

KERNEL __attribute__((const)) double measure(int Size) { return Size * 0.5; }

/// A lane that makes no call must not compare what its register held before.
KERNEL void packedComparisons(double Unused, double *restrict Out,
                              const int *Size, const double *Limit) {
#define COMPARE(J)                                                             \
  if (Size[J]) {                                                               \
    double Own = measure(Size[J]);                                             \
    Out[J] = Own < Limit[J] ? Own * Limit[J] : 0;                              \
  }
  COMPARE(0) COMPARE(1) COMPARE(2) COMPARE(3)
}

/// LLVM would vectorize an inner loop itself, and trap.
KERNEL void guardedRoots(double *restrict Out, const double *A, int N,
                         int Times) {
  for (int I = 0; I < N; ++I) {
    double X = A[I];
    for (int K = 0; K < Times; ++K)
      X *= X * X;
    if (X > -1)
      Out[I] = sqrt(X) / (X + 1);
  }
}

static void checkGuards(void) {
  float Floats[8] = {1, 0, 4}, Ratios[8];
  double Doubles[Count], Roots[Count] = {0};
  for (int I = 0; I < Count; ++I)
    Doubles[I] = I % 3 ? -1 : 1;
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  packedDivisions(Ratios, Floats, Floats);
  int Whole[5] = {0};
  packedConversions(Whole, (double[]){2, 3, 1e300, 1, 5, 6},
                    (int[]){1, 0, 0, 1, 1});
  CHECK_INTS(Whole, 6, 0, 0, 5, 30);
  __auto_type volatile Compare = packedComparisons;
  double Products[4] = {0};
  Compare(NAN, Products, (int[]){0, 2, 0, 8}, (double[]){3, 3, 3, 3});
  CHECK_EQ(Products[1] + Products[3], 3);
  volatile int Times = 2;
  guardedRoots(Roots, Doubles, Count, Times);
  fedisableexcept(FE_ALL_EXCEPT);
  CHECK_EQ(Ratios[1] + Ratios[2], 1);
  CHECK_EQ(Roots[98] + Roots[99], 0.5);
}

/// What follows the element that ends a search would trap.
static void checkTraps(void) {
  float *A = GUARDED_FRONT(float, 2 * Count);
  double *B = GUARDED_FRONT(double, 2 * Count);
  double *Ones = GUARDED_FRONT(double, 2 * Count + 1) + 1;
  for (int End = 0; End < Count; ++End) {
    for (int I = 0; I < 2 * Count; ++I) {
      A[I] = I < End ? 1 : I == End ? 64 : 0;
      B[I] = I < End ? 1 : I == End ? -1 : NAN;
      Ones[I] = 1;
    }
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    long Found = findByDividing(A, 2), Negative = findByComparing(B, Ones);
    fedisableexcept(FE_ALL_EXCEPT);
    CHECK_EQ(Found, End);
    CHECK_EQ(Negative, End);
  }
}

KERNEL float subtractInOrder(const float *A, const float *B, float *Out) {
  float Rest = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < Count - 1; ++I) {
    Out[I] = B[I] / 3 / B[I + 1];
    Rest -= A[I];
  }
  return Rest;
}

static void checkSignOfNaN(void) {
  float A[Count] = {0}, B[Count], Out[Count];
  for (int I = 0; I < Count; ++I)
    B[I] = 1;
  A[20] = NAN;
  CHECK(!signbit(subtractInOrder(A, B, Out)));
  A[20] = -NAN;
  CHECK(signbit(subtractInOrder(A, B, Out)));
}

/// The inner loop makes it an outer one, which LLVM leaves scalar.
#define CHECK_ROUNDING(Type, Function)                                         \
  KERNEL void Function##Each(const Type *restrict A, Type *restrict Out,       \
                             int Ones) {                                       \
    for (int I = 0; I < Count; ++I) {                                          \
      Type X = A[I];                                                           \
      for (int K = 0; K < Ones; ++K)                                           \
        X *= A[Count + K];                                                     \
      Out[I] = Function(X);                                                    \
    }                                                                          \
  }                                                                            \
  KERNEL Type Function##One(Type X) { return Function(X); }                    \
  static void Function##Check(void) {                                          \
    Type (*volatile Scalar)(Type) = Function##One;                             \
    Type A[Count + 1] = {-0.0, 0.49999997f, 8388607.5f, -1e30f}, Out[Count];   \
    for (int I = 4; I < Count; ++I)                                            \
      A[I] = (Type)(I - Count / 2) / 4;                                        \
    A[Count] = 1;                                                              \
    Function##Each(A, Out, 1);                                                 \
    for (int I = 0; I < Count; ++I) {                                          \
      Type Want = Scalar(A[I]);                                                \
      CHECK_EQ(Out[I], Want);                                                  \
      CHECK_EQ(!signbit(Out[I]), !signbit(Want));                              \
    }                                                                          \
  }

#define EACH_ROUNDING(Do)                                                      \
  Do(float, floorf) Do(float, ceilf) Do(float, roundf) Do(float, truncf)       \
      Do(float, rintf) Do(float, nearbyintf) Do(float, roundevenf)             \
          Do(double, floor) Do(double, ceil) Do(double, round)                 \
              Do(double, trunc) Do(double, rint) Do(double, roundeven)

// CHECK-COUNT-13: :[[@LINE+1]]:{{.*}} remark: vectorized
EACH_ROUNDING(CHECK_ROUNDING)

int main(void) {
  checkGuards();
  checkTraps();
  checkSignOfNaN();
  const int Modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  for (int I = 0; I < 4; ++I) {
    fesetround(Modes[I]);
#define CALL(Type, Function) Function##Check();
    EACH_ROUNDING(CALL)
  }
}
