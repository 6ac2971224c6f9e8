// The kinds of loop that other vectorizers have been reported to miscompile.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere --targets=linux %s --levels=2 -ffp-contract=off %always | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=3 -ffp-contract=off --targets=avx2,avx512,neon | sort -u | diff %t.wanted -
// RUN: %cc %{avx512} -O2 %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "Inputs/record.h"

#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <math.h>

/// The arrays may end at the mismatch, long before N.
KERNEL size_t firstMismatch(const long *A, const long *B, size_t N) {
  size_t I = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  while (I < N && A[I] == B[I])
    ++I;
  return I;
}

KERNEL void guardedLoad(int *Out, const int *Use, const int *Short, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    Out[I] = Use[I] ? Short[I] : -1;
}

KERNEL void guardedDivision(int *A, const int *B, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (B[I])
      A[I] /= B[I];
}

/// An idle lane may hold INT_MIN, and the divisor may be -1.
KERNEL void divideByInvariant(int *A, int Divisor, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (A[I] != INT_MIN)
      A[I] = A[I] / Divisor + (INT_MIN + N - I) / Divisor % 2;
}

/// Past the exit, the shift is too large and the sum overflows.
KERNEL int poisonAfterExit(const int *A, const int *Shift, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if ((A[I] + 1) >> Shift[I] == 7)
      return I;
  return -1;
}

KERNEL void guardedShift(int *restrict Out, const unsigned *Shift, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (Shift[I] < 32 && (0xf0f0f0f0 >> Shift[I] & 1))
      Out[I] = I;
}

KERNEL int guardedShifts(const unsigned *S) {
  return (S[0] < 32 && 77U >> S[0] & 1) + (S[1] < 32 && 77U >> S[1] & 1) +
         (S[2] < 32 && 77U >> S[2] & 1) + (S[3] < 32 && 77U >> S[3] & 1);
}

/// `I + 1` becomes a disjoint `or`, which is poison in the odd lanes.
KERNEL void storeAfterEven(long *A, long N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (long I = N - 2; I >= 0; --I)
    if (I % 2 == 0)
      A[I + 1] = I;
}

KERNEL int bothExtremes(const int *A, int N) {
  int Least = INT_MAX, Most = INT_MIN, LeastAt = -1, MostAt = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I) {
    if (A[I] < Least)
      Least = A[I], LeastAt = I;
    if (A[I] >= Most)
      Most = A[I], MostAt = I;
  }
  return 1000 * LeastAt + MostAt;
}

KERNEL int scaledLastMatch(const int *A, int N) {
  int Last = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (A[I] == 1)
      Last = 4 * I;
  return Last;
}

KERNEL int lastMatchOrStore(int *A, int N) {
  int Last = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I) {
    if (A[I] == 1)
      Last = I;
    else
      A[I] = 9;
  }
  return Last;
}

/// An idle lane of the last block would pass the test.
KERNEL float lastAssigned(const int *A, const float *B, int N) {
  float Last = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (A[I] == 0)
      Last = B[I];
  return Last;
}

/// The pragma makes a promise about memory that OpenMP's lowering makes too.
KERNEL void orderedHistogram(int *Counts, const int *Keys, int N) {
#pragma clang loop vectorize(enable)
  for (int I = 0; I < N; ++I)
    ++Counts[Keys[I]];
}

KERNEL void storeThenIncrement(int *A, int N) {
  for (int I = 0; I < 3 * N; I += 3) {
    A[I + 1] = A[I] + 5;
    A[I + 2] += A[I + 1];
    ++A[I + 1];
  }
}

/// Its arguments are distinct within one call, and not across calls.
static void add(uint8_t *restrict To, const uint8_t *restrict From) {
  *To += *From;
}

KERNEL void runningByteSum(uint8_t *To, const uint8_t *From, int N) {
  for (int I = 0; I < N; ++I)
    add(To + I, From + I);
}

KERNEL void guardedRoot(float *A, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (A[I] > -1)
      A[I] = sqrtf(A[I]);
}

/// Not a KERNEL: entering streaming mode raises every exception.
__attribute__((noinline)) int guardedRootRaises(float *A, int N) {
#pragma STDC FENV_ACCESS ON
  feclearexcept(FE_ALL_EXCEPT);
  for (int I = 0; I < N; ++I)
    if (A[I] >= 0)
      A[I] = sqrtf(A[I]);
  return fetestexcept(FE_INVALID);
}

KERNEL double sumFromMinusZero(const double *A, const int *Use, int N) {
  double Sum = -0.0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (Use[I])
      Sum += A[I];
  return Sum;
}

SCALAR static int errnoOfRoots(float Last, int N) {
  float *A = ARRAY(float, N, I + 1 == N ? Last : I % 2 ? I : -4);
  errno = 0;
  guardedRoot(A, N);
  // The sign of a NaN varies by target.
  if (N && isnan(A[N - 1]))
    A[N - 1] = 77;
  return errno;
}

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    RECORD_VALUE(N, firstMismatch(ARRAY(long, N + 1, 0),
                                  ARRAY(long, N + 1, I == N), 1000));
    RECORD_VALUE(N, firstMismatch(ARRAY(long, N + 4, 0),
                                  ARRAY(long, N + 1, I == N), 1000));
    RECORD(N, guardedLoad(INTS(N, 0, 0), ARRAY(int, N, I < N / 2),
                          INTS(N / 2, 0, 99), N));
    RECORD(N, guardedDivision(INTS(N, -999, 999), INTS(N, -2, 2), N));
    RECORD(N, divideByInvariant(ARRAY(int, N, I % 3 ? I : INT_MIN), -1, N));
    RECORD(N, divideByInvariant(INTS(N, INT_MIN, INT_MIN), 0, N));
    RECORD_VALUE(N, poisonAfterExit(ARRAY(int, N,
                                          I < N / 2    ? 0
                                          : I == N / 2 ? 13
                                                       : INT_MAX),
                                    ARRAY(int, N, I <= N / 2 ? 1 : 99), N));
    RECORD(N, guardedShift(INTS(N, 0, 0), ARRAY(unsigned, N, randomInt(0, 64)),
                           N));
    RECORD_VALUE(N, guardedShifts(ARRAY(
                        unsigned, 4, randomInt(0, 6) + 32 * randomInt(0, 1))));
    RECORD(N, storeAfterEven(ARRAY(long, N, -1), N));
    RECORD_VALUE(N, bothExtremes(INTS(N, -9, 9), N));
    RECORD_VALUE(N, scaledLastMatch(ARRAY(int, N, I == 1), N));
    RECORD_VALUE(N, scaledLastMatch(INTS(N, 0, 9), N));
    RECORD_VALUE(N, lastMatchOrStore(INTS(N, 0, 0), N));
    RECORD_VALUE(N, lastMatchOrStore(INTS(N, 0, 9), N));
    RECORD_VALUE(N, lastAssigned(INTS(N, 0, 9), FLOATS(N, 1, 99), N));
    RECORD(N, orderedHistogram(INTS(3, 0, 0), INTS(N, 0, 2), N));
    RECORD(N, storeThenIncrement(INTS(3 * N, -99, 99), N));
    uint8_t *Bytes = ARRAY(uint8_t, N + 1, randomInt(0, 255));
    RECORD(N, runningByteSum(Bytes + 1, Bytes, N));
    RECORD_VALUE(N, errnoOfRoots(-2, N));
    RECORD_VALUE(N, errnoOfRoots(-0.5f, N));
    RECORD_VALUE(N, guardedRootRaises(FLOATS(N, -9, 9), N));
    RECORD_VALUE(N, sumFromMinusZero(ARRAY(double, N, 0), INTS(N, 0, 0), N));
    RECORD_VALUE(
        N, sumFromMinusZero(ARRAY(double, N, 1.0 / (I + 1)), INTS(N, 0, 1), N));
  }
}
