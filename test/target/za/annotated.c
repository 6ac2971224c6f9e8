// Two annotated loops around a sum are a whole matrix product, edges included.
// RUN: %run-everywhere %s --targets=sme --levels=2 -Wall -Werror

// Each of the four kinds of block leaves ZA through two short loops.
// RUN: %cc %{sme} -O2 -S %s -o - | FileCheck %s
// CHECK-LABEL:   multiply:
// CHECK-COUNT-16: mov z{{[0-9]+}}.s, p{{[0-9]}}/m, za{{[0-3]}}h.s
// CHECK-NOT:     {{za[0-3]h.s}}

#include "check.h"
#include <ripple.h>

// A is K x M, and B is K x N.
__arm_new("za") KERNEL void multiply(int M, int N, int K, const float *A,
                                     const float *B, float *C) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  ripple_parallel(Tile, 1);
  for (int Row = 0; Row < M; ++Row) {
    ripple_parallel(Tile, 0);
    for (int Column = 0; Column < N; ++Column) {
      float Sum = 0;
      for (int I = 0; I < K; ++I)
        Sum += A[I * M + Row] * B[I * N + Column];
      C[Row * N + Column] += Sum;
    }
  }
}

int main(void) {
  const int Sizes[] = {0, 1, 16, 17, 31, 32, 33, 65};
  for (int Case = 0; Case < 8 * 8 * 2; ++Case) {
    int M = Sizes[Case % 8], N = Sizes[Case / 8 % 8], K = Case / 64 * 3;
    float *A = GUARDED(float, K *M), *B = GUARDED(float, K *N);
    float *C = GUARDED(float, M *N);
    for (int I = 0; I < K * M; ++I)
      A[I] = randomInt(-4, 4);
    for (int I = 0; I < K * N; ++I)
      B[I] = randomInt(-4, 4);
    for (int At = 0; At < M * N; ++At)
      C[At] = At;
    multiply(M, N, K, A, B, C);
    for (int At = 0; At < M * N; ++At) {
      float Want = At;
      for (int I = 0; I < K; ++I)
        Want += A[I * M + At / N] * B[I * N + At % N];
      CHECK_EQ(C[At], Want);
    }
  }
}
