// Each clause of `omp simd` means what OpenMP says, and the loop is vector code.
// The reals are small integers, so any order of a sum gives the same.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere %s --levels=2 -fopenmp-simd -ffp-contract=off -w --targets=x86,neon,sve256 | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=3 -fopenmp-simd -ffp-contract=off -w --targets=avx2,neon %always | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=2 -fopenmp-simd -ffp-contract=off -w --targets=avx2 -fno-supervectorize | sort -u | diff %t.wanted -
// RUN: %cc -O2 -fopenmp -ffp-contract=off -w %s -lm -o %t && %t | sort | diff %t.wanted -
// RUN: %cc %{avx2} -O2 -fopenmp-simd %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "../Inputs/record.h"

#include <math.h>

#define WHOLE(Count) ARRAY(float, Count, randomInt(-9, 9))

KERNEL float reductions(const float *X, int N, int *Out) {
  float Sum = 1, Most = -99;
  int All = 1, Any = 0;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop{{.*}}a reduction
#pragma omp simd reduction(+ : Sum) reduction(max : Most) reduction(&& : All)  \
    reduction(|| : Any)
  for (int I = 0; I < N; ++I) {
    Sum += X[I] * X[I];
    Most = fmaxf(Most, X[I]);
    All = All && X[I] > -9;
    Any = Any || X[I] == 9;
  }
  *Out = 2 * All + Any;
  return Sum + 1000 * Most;
}

typedef struct {
  float Least;
  int Where;
} Found;

#pragma omp declare reduction(least:Found : omp_out =                          \
                                  omp_in.Least < omp_out.Least ? omp_in        \
                                                               : omp_out)      \
    initializer(omp_priv = {99, -1})

KERNEL int declared(const float *X, int N) {
  Found Best = {99, -1};
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop{{.*}}its position
#pragma omp simd reduction(least : Best)
  for (int I = 0; I < N; ++I)
    if (X[I] < Best.Least)
      Best = (Found){X[I], I};
  return Best.Where;
}

KERNEL void scans(const float *X, float *Before, float *UpTo, int N) {
  float Sum = 0;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop{{.*}}a prefix scan
#pragma omp simd reduction(inscan, + : Sum)
  for (int I = 0; I < N; ++I) {
    Sum += X[I];
#pragma omp scan inclusive(Sum)
    UpTo[I] = Sum;
  }
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop{{.*}}a prefix scan
#pragma omp simd reduction(inscan, + : Sum)
  for (int I = 0; I < N; ++I) {
    Before[I] = Sum;
#pragma omp scan exclusive(Sum)
    Sum += X[I];
  }
}

// Clang has one copy of such an array for all lanes.
KERNEL void histogram(const int *X, int *Out, int N) {
  int Bins[4] = {0};
#pragma omp simd reduction(+ : Bins[ : 4])
  for (int I = 0; I < N; ++I)
    ++Bins[X[I] & 3];
  for (int I = 0; I < 4; ++I)
    Out[I] = Bins[I];
}

KERNEL void privateArrays(const int *X, int *Out, int N, int M) {
  int Named[4];
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
#pragma omp simd private(Named)
  for (int I = 0; I < N; ++I) {
    for (int K = 0; K < 4; ++K)
      Named[K] = X[I] * K;
    Out[I] = Named[X[I] & 3];
  }
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized outer loop
#pragma omp simd
  for (int I = 0; I < N; ++I) {
    int Own[12] = {0};
    for (int K = 1; K < M; ++K)
      Own[K] = Own[K - 1] + X[I] * K;
    Out[I] += Own[X[I] & 7];
  }
}

KERNEL int lastAndLinear(const int *X, int *Out, int N, int Step) {
  int Last = 0, J = 1;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized outer loop
#pragma omp simd lastprivate(Last) linear(J : Step)
  for (int I = 0; I < N; ++I) {
    Last = X[I] + J;
    for (int K = 0; K < Step; ++K)
      Last = Last * 3 % 101;
    Out[I] = Last;
    J += Step;
  }
  return N ? Last + 49 * J : 0;
}

KERNEL void lengths(float *A, int N, int Distance) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop, 4 iterations
#pragma omp simd safelen(4)
  for (int I = 0; I < N; ++I)
    A[I + Distance] = A[I] + 1;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop, 16 iterations
#pragma omp simd simdlen(16) aligned(A : 4)
  for (int I = 0; I < N; ++I)
    A[I] *= 2;
}

KERNEL void unlessClose(float *A, int N, int Distance) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
#pragma omp simd if (simd : Distance >= N)
  for (int I = 0; I < N; ++I)
    A[I + Distance] = A[I] + 1;
}

// A later statement may read what an earlier one wrote in an iteration before.
KERNEL void forward(float *A, const float *B, float *Out, int N) {
#pragma omp simd
  for (int I = 0; I < N; ++I) {
    A[I] = I;
    Out[I] = B[I];
  }
}

KERNEL void collapsed(const int *Scale, int *Out, int Rows, int Columns) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} made a nest of a loop
#pragma omp simd collapse(2)
  for (int R = 0; R < Rows; ++R)
    for (int C = 0; C < Columns; ++C)
      Out[R * Columns + C] += Scale[C] * R;
#pragma omp simd collapse(3)
  for (int P = 0; P < 2; ++P)
    for (int R = 0; R < Rows / 2; ++R)
      for (int C = 0; C < Columns; ++C)
        Out[(2 * R + P) * Columns + C] += Scale[C] + P;
}

// These sums are not exact, and have to stay in order.
KERNEL float ordered(const float *X, int *Kept, int N) {
  float Sum = 0;
  int Count = 0;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop{{.*}}a sum kept in order
#pragma omp simd
  for (int I = 0; I < N; ++I) {
    float Root = X[I] / (X[I] * X[I] + 1);
#pragma omp ordered simd
    {
      Sum += Root;
      if (Root > 0)
        Kept[Count++] = I;
    }
  }
  return Sum;
}

KERNEL float innerSums(const float *X, float *Out, int N, int M) {
  float Count = 0;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized outer loop
#pragma omp simd reduction(+ : Count)
  for (int I = 0; I < N; ++I) {
    float Z = X[I];
    for (int K = 0; K < M && Z < 9; ++K)
      Z += Z * Z + .1f;
    Out[I] = sqrtf(fabsf(Z));
    Count += Z < 9;
  }
  return Count;
}

KERNEL void update(int *Place, int By) { *Place = *Place * 3 + By; }

KERNEL void calls(const int *X, int *Out, int N) {
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
#pragma omp simd
  for (int I = 0; I < N; ++I) {
    int Own = X[I];
    update(&Own, I);
    Out[I] = Own;
    if (Own & 1)
      update(&Out[I], 1);
  }
}

KERNEL float threads(const float *X, float *Out, int N) {
  float Sum = 0;
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
#pragma omp parallel for simd reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += Out[I] = X[I] * 2;
  return Sum;
}

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    RECORD_VALUE(N, reductions(WHOLE(N), N, INTS(1, 0, 0)));
    RECORD_VALUE(N, declared(WHOLE(N), N));
    RECORD(N, scans(WHOLE(N), WHOLE(N), WHOLE(N), N));
    RECORD(N, histogram(INTS(N, 0, 9), INTS(4, 0, 0), N));
    RECORD(N, privateArrays(INTS(N, 0, 9), INTS(N, 0, 0), N, 12));
    RECORD_VALUE(N, lastAndLinear(INTS(N, 0, 9), INTS(N, 0, 0), N, 3));
    RECORD(N, lengths(WHOLE(N + 4), N, 4));
    RECORD(N, unlessClose(WHOLE(N + 1), N, 1));
    RECORD(N, unlessClose(WHOLE(2 * N), N, N));
    float *Shared = WHOLE(N + 1);
    RECORD(N, forward(Shared + 1, Shared, WHOLE(N), N));
    RECORD(N, collapsed(INTS(N, 0, 9), INTS(6 * N, 0, 9), 6, N));
    RECORD_VALUE(N, ordered(FLOATS(N, -99, 99), INTS(N, 0, 0), N));
    RECORD_VALUE(N, innerSums(FLOATS(N, -9, 9), WHOLE(N), N, 7));
    RECORD(N, calls(INTS(N, 0, 9), INTS(N, 0, 0), N));
    RECORD_VALUE(N, threads(WHOLE(N), WHOLE(N), N));
  }
}
