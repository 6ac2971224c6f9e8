// What a promise does not cover: distances under `safelen`, ordered regions in
// other functions, and the copies of which Clang has one for all lanes.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere %s --levels=2 -fopenmp-simd -ffp-contract=off -w --targets=avx2,avx512,neon | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=2 -fopenmp-simd -ffp-contract=off -w --targets=avx2,neon %always | sort -u | diff %t.wanted -
// RUN: %cc -O2 -march=native -fopenmp -ffp-contract=off -w %s -lm -o %t && %t | sort | diff %t.wanted -
// RUN: %cc %{avx2} -O2 -fopenmp %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "../Inputs/record.h"

#include <math.h>

KERNEL void nearby(int *A, const int *B, long Distance, size_t N) {
#pragma omp simd safelen(2)
  for (size_t I = 0; I < N; ++I)
    A[I] = A[I - Distance] + B[I / 4];
}

static void addTo(float *Bin, float X) {
#pragma omp ordered simd
  *Bin += X;
}

KERNEL void orphaned(float *Bins, const int *Which, const float *X, int N) {
#pragma omp simd
  for (int I = 0; I < N; ++I) {
    float Small = X[I];
    while (Small > 2)
      Small = Small / 3 + .1f;
    addTo(Bins + Which[I], Small);
  }
}

enum { Most = 64 };

KERNEL void reduceArray(int *Out, const int *X, int N, int Step, int Near) {
  int Sums[Most + 8] = {0};
#pragma omp simd reduction(+ : Sums)
  for (long I = 0; I < N; ++I)
    for (int J = 0; J < 7 + Near; ++J)
      Sums[I * Step + J] += X[I] * J;
#pragma omp simd reduction(+ : Sums)
  for (int I = 0; I < N; ++I) {
    int Old = Sums[I];
    Sums[I + Near] += 1;
    Sums[I] = Old + X[I];
  }
  for (int I = 0; I < Most; ++I)
    Out[I] = Sums[I];
}

KERNEL void readsFirst(int *A, const int *B, int *Out, const int *First,
                       int N) {
#pragma omp simd
  for (int I = 0; I < N; ++I) {
    A[I] = B[I] * 2;
    Out[I] = *First + I;
  }
}

KERNEL void inTask(const int *X, int *Out, int N) {
  int Own[4];
#pragma omp taskloop simd lastprivate(Own)
  for (int I = 0; I < N; ++I) {
    for (int K = 0; K < 4; ++K)
      Own[K] = X[I] * K;
    Out[I] = Own[X[I] & 3];
  }
}

// OpenMP's library gets the address of the sum, but only after the loop.
KERNEL float scatter(float *Out, const int *Where, const float *X, int N) {
  float Sum = 0;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop{{.*}}a reduction
#pragma omp parallel for simd reduction(+ : Sum)
  for (int I = 0; I < N; ++I) {
    float Share = (int)(900 / sqrtf(X[I] * X[I] + 1) / sqrtf(X[I] + 10));
    Out[Where[I] + 4 * I] += Share;
    Sum += Share;
  }
  return Sum;
}

KERNEL void stencil(const int *U, int *V, int Columns, int Rows) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} made a nest of a loop
#pragma omp parallel for simd collapse(2)
  for (int R = 1; R < Rows - 1; ++R)
    for (int C = 1; C < Columns - 1; ++C)
      V[R * Columns + C] = U[R * Columns + C - 1] + U[(R + 1) * Columns + C];
}

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    RECORD(N, nearby(INTS(N + 2, 0, 9) + 2, INTS(N, 0, 9), 2, N));
    RECORD(N, orphaned(FLOATS(2, 0, 1), INTS(N, 0, 1), FLOATS(N, 0, 99), N));
    RECORD(N, reduceArray(INTS(Most, 0, 0), INTS(N, 0, 9), N % Most, 0, 1));
    int *A = INTS(N + 1, 0, 9);
    RECORD(N, readsFirst(A, INTS(N, 10, 99), INTS(N, 0, 0), A, N));
    RECORD(N, inTask(INTS(N, 0, 99), INTS(N, 0, 0), N));
    RECORD_VALUE(
        N, scatter(FLOATS(4 * N, 0, 9), INTS(N, 0, 3), FLOATS(N, -9, 9), N));
    RECORD(N, stencil(INTS(5 * N, 0, 9), INTS(5 * N, 0, 9), N, 5));
  }
}
