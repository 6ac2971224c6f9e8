// Loops that users of LLVM have asked to have vectorized.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere --targets=linux %s --levels=2 -ffp-contract=off %always | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=3 -ffp-contract=off --targets=avx2,avx512,neon | sort -u | diff %t.wanted -
// RUN: %cc %{avx512} -O2 %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %cc %{sve256} -O2 %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "Inputs/record.h"

KERNEL int firstNonZero(const int *A, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (A[I])
      return I;
  return -1;
}

KERNEL int updateThenLeave(float *restrict A, const float *B, const float *C,
                           int N) {
  int I = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (; I < N; ++I) {
    A[I] += B[I] * C[I];
    if (B[I] < 0)
      continue;
    if (C[I] > B[I] + 10)
      break;
  }
  return I;
}

KERNEL size_t lastNonZero(const uint8_t *A, size_t N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  while (N && !A[N - 1])
    --N;
  return N;
}

KERNEL void serialChains(float *A, int Steps, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I) {
    float X = A[I];
    for (int Step = 0; Step < Steps; ++Step)
      X = X * 0.75f + Step;
    A[I] = X;
  }
}

KERNEL float leastPositive(const float *A, int N) {
  float Least = 1e9f;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (A[I] > 0 && A[I] < Least)
      Least = A[I];
  return Least;
}

KERNEL int argminDownwards(const float *A, int N) {
  int Best = N - 1;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = N - 2; I >= 0; --I)
    if (A[I] < A[Best])
      Best = I;
  return Best;
}

KERNEL int compress(int *restrict Out, const int *In, int N) {
  int Count = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (In[I] > 0)
      Out[Count++] = In[I];
  return Count;
}

KERNEL void expand(int *restrict Out, const int *Packed, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (Out[I] > 0)
      Out[I] = *Packed++;
}

KERNEL void histogram(int *restrict Counts, const int *Keys, int N) {
  for (int I = 0; I < N; ++I)
    ++Counts[Keys[I]];
}

KERNEL void selectOfEight(int *restrict Out, const int *Use, const int *A) {
  // CHECK: :[[@LINE+2]]:{{.*}} remark: packed straight-line code, up to 8 lanes
  for (int I = 0; I < 8; ++I)
    Out[I] = Use[I] ? A[I] : 0;
}

KERNEL void armsFeedEachOther(float *restrict A, const float *B,
                              float *restrict C, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N - 1; ++I) {
    if (B[I] < 0)
      C[I + 1] = A[I] + B[I] * B[I];
    else
      A[I] = C[I] + B[I];
  }
}

KERNEL void chooseArray(float *restrict Out, const int *Which, const float *A,
                        const float *B, const float *C, const float *D, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    switch (Which[I]) {
    case 1:
      Out[I] += A[I] * A[I];
      break;
    case 2:
      Out[I] += B[I] * B[I];
      break;
    case 3:
      Out[I] += C[I] * C[I];
      break;
    case 4:
      Out[I] += D[I] * D[I];
      break;
    }
}

KERNEL void prefixSum(int *A, int N) {
  int Total = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    A[I] = Total += A[I];
}

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    RECORD_VALUE(N, firstNonZero(INTS(N, 0, 0), N));
    RECORD_VALUE(N, firstNonZero(ARRAY(int, N, I >= N * 2 / 3), N));
    RECORD_VALUE(N, updateThenLeave(FLOATS(N, -9, 9), FLOATS(N, -50, 50),
                                    FLOATS(N, -50, 80), N));
    RECORD_VALUE(N, lastNonZero(GUARDED_FRONT(uint8_t, N), N));
    RECORD_VALUE(N, lastNonZero(ARRAY(uint8_t, N, I <= N / 5), N));
    RECORD(N, serialChains(FLOATS(N, -99, 99), N % 7, N));
    RECORD_VALUE(N, leastPositive(FLOATS(N, -99, 99), N));
    RECORD_VALUE(N, argminDownwards(FLOATS(N, -9, 9), N));
    RECORD_VALUE(N,
                 compress(INTS(N / 3, 0, 0), ARRAY(int, N, I % 3 / 2 * I), N));
    RECORD_VALUE(N, compress(INTS(N, 0, 0), INTS(N, -9, 9), N));
    RECORD(N, expand(ARRAY(int, N, I % 3 / 2), INTS(N / 3, -99, 99), N));
    RECORD(N, histogram(INTS(5, 0, 0), INTS(N, 0, 4), N));
    RECORD(N, selectOfEight(INTS(8, 1, 1), ARRAY(int, 8, I < N % 9 && I != 2),
                            INTS(N % 9, 1, 99)));
    RECORD(N, armsFeedEachOther(FLOATS(N, -9, 9), FLOATS(N, -9, 9),
                                FLOATS(N, -9, 9), N));
    RECORD(N, chooseArray(FLOATS(N, -9, 9), INTS(N, 0, 5), FLOATS(N, -9, 9),
                          FLOATS(N, -9, 9), FLOATS(N, -9, 9), FLOATS(N, -9, 9),
                          N));
    RECORD(N, prefixSum(INTS(N, -99, 99), N));
  }
}
