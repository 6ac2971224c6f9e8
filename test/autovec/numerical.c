// What the generator of idioms cannot write: fused sums, rows behind pointers,
// bytes that overwrite their own bound, and reals of 16 bits.

// RUN: clang -O0 -march=x86-64-v3 -I %root/test/support %s -lm --rtlib=compiler-rt -o %t
// RUN: %t | sort -u > %t.wanted
// RUN: %run-everywhere %s --levels=2,3 --targets=avx2,avx512 --rtlib=compiler-rt | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=2 --targets=avx2 %always --rtlib=compiler-rt | sort -u | diff %t.wanted -
// On Arm, LLVM's own vectorizer splits some fused products.
// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -lm --rtlib=compiler-rt -o %t
// RUN: %t | sort -u > %t.wanted
// RUN: %run-everywhere %s --levels=2 --targets=neon,sve256 %always -fno-math-errno -ffp-contract=off | sort -u | diff %t.wanted -
// RUN: %cc %{avx2} -O2 -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s
// REQUIRES: runs-avx2

#include "Inputs/record.h"

#include <math.h>

KERNEL float fusedSum(const float *X, const float *Y, int N) {
  float Sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop{{.*}}a sum kept in order
  for (int I = 0; I < N; ++I) {
    float Root = sqrtf(fabsf(X[I]) + 1) / (Y[I] + 20);
    if (Y[I] > -9)
      Sum += Root * X[I];
  }
  return Sum;
}

KERNEL void smooth(const float *X, float *restrict Out, int N) {
  float Y = 0, Before = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop{{.*}}lane by lane
  for (int I = 0; I < N; ++I) {
    float Root = sqrtf(fabsf(X[I]) + 1) / (X[I] + 20) / (X[I] - 20);
    float Next = Y * .5f + (Root - Before * .25f);
    Before = Y;
    Y = Next;
    Out[I] = Y / (Root + 9);
  }
}

KERNEL void product(float **C, float **A, float **B, int Rows, int N) {
  for (int I = 0; I < Rows; ++I)
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} checked the addresses that the loop looks up
    for (int J = 0; J < N; ++J)
      for (int K = 0; K < Rows; ++K)
        C[I][J] += A[I][K] * B[K][J];
}

KERNEL void toRows(float **Out, const float *X, int Rows, int N) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} checked the addresses that the loop looks up
  for (int J = 0; J < N; ++J)
    for (int K = 0; K < Rows; ++K)
      Out[K][J] = Out[K][J] * .5f + X[J];
}

KERNEL void inPlace(float *C, const float *A, const float *B, int M, int N) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} interchanged the inner loops, and jammed
  for (int I = 0; I < M; ++I)
    for (int K = 0; K < M; ++K)
      for (int J = 0; J < N; ++J)
        C[I * N + J] += A[I * M + K] * B[K * N + J];
}

KERNEL void bothWays(const float *A, float *S, float *Q, int M, int N) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} distributed the loop
  for (int I = 0; I < M; ++I)
    for (int J = 0; J < N; ++J) {
      S[J] += A[I * N + J] * I;
      Q[I] += A[I * N + J] * J;
    }
}

typedef struct {
  uint8_t Before[40];
  int Length;
  uint8_t *Data;
} Buffer;

KERNEL void clear(Buffer *Own, uint8_t Mask) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kept in registers
  for (int I = 0; I < Own->Length; ++I)
    Own->Data[I] &= Mask;
}

KERNEL void lower(const int *X, int N, int *Low) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kept in registers
  for (int I = 0; I < N; ++I)
    if (X[I] < *Low)
      *Low = X[I];
}

KERNEL void toSamples(int16_t *Out, const float *X, int N) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized loop
  for (int I = 0; I < N; ++I) {
    float Sample = X[I] * 9000;
    Out[I] = Sample >= 32767    ? 32767
             : Sample <= -32768 ? -32768
                                : lrintf(Sample);
  }
}

#define SHORT_REALS(Name, Type)                                                \
  KERNEL void Name(const Type *X, Type *Out, int N, int M) {                   \
    for (int I = 0; I < N; ++I) {                                              \
      float Sum = 0;                                                           \
      for (int K = 0; K < M; ++K)                                              \
        Sum += X[K * N + I];                                                   \
      if (Sum > -9)                                                            \
        Out[I] = Sum;                                                          \
    }                                                                          \
  }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized outer loop
SHORT_REALS(halves, _Float16)
// CHECK-DAG: :[[@LINE+1]]:{{.*}} vectorized outer loop
SHORT_REALS(brains, __bf16)

/// They lie \p Step apart, so they overlap if that is less than their length.
SCALAR static float **rows(int Count, int Step, int Length) {
  float *All = FLOATS(Count * abs(Step) + Length, -9, 9);
  float **Starts = GUARDED(float *, Count);
  for (int I = 0; I < Count; ++I)
    Starts[I] = All + (Step < 0 ? I + 1 - Count : I) * Step;
  return Starts;
}

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    RECORD_VALUE(N, fusedSum(FLOATS(N, -99, 99), FLOATS(N, -99, 99), N));
    RECORD(N, smooth(FLOATS(N, -99, 99), FLOATS(N, 0, 0), N));
    float **Both = rows(5, N, N + 5), **Other = rows(5, 5, 5);
    RECORD(N, product(Both, Other, Both, 5, N));
    float **C = rows(5, N, N), **A = rows(5, 5, 5);
    RECORD(N, product(C, A, rows(5, -N, N), 5, N));
    int Steps[] = {N, -N, 3, 0};
    for (int K = 0; K < 4; ++K) {
      float **Out = rows(6, Steps[K], N);
      RECORD(N, toRows(Out, FLOATS(N, -9, 9), 6, N));
    }
    RECORD(N, inPlace(FLOATS(7 * N, 0, 9), FLOATS(49, 0, 9),
                      FLOATS(7 * N, 0, 9), 7, N));
    RECORD(N, bothWays(FLOATS(19 * N, 0, 9), FLOATS(N, 0, 9), FLOATS(19, 0, 9),
                       19, N));
    Buffer Apart = {.Length = N, .Data = ARRAY(uint8_t, N, 255)};
    RECORD(N, clear(&Apart, 9));
    // It stops when it has cleared its own length.
    Buffer Own = {.Length = N, .Data = (uint8_t *)&Own};
    clear(&Own, 0);
    CHECK_EQ(Own.Length, N <= 40 ? N : 0);
    // Nothing is lower, so nothing may be stored.
    static const int Lowest = -1;
    lower(INTS(N, 0, 9), N, (int *)&Lowest);
    RECORD(N, lower(INTS(N, -999, 9), N, INTS(1, 0, 0)));
    RECORD(N, toSamples(ARRAY(int16_t, N, 0), FLOATS(N, -40, 40), N));
    RECORD(N, halves(ARRAY(_Float16, 3 * N, randomInt(-99, 99) / 7.f),
                     ARRAY(_Float16, N, 0), N, 3));
    RECORD(N, brains(ARRAY(__bf16, 3 * N, randomInt(-99, 99) / 7.f),
                     ARRAY(__bf16, N, 0), N, 3));
  }
}
