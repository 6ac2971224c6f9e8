// Runs each GEMM of docs/tutorial.md on ragged sizes.
// RUN: %listings extract %t %root/docs/tutorial.md
// RUN: %run-everywhere %s --targets=avx2,avx512,neon --levels=2 -I %t

// Each line of output on the page is one that the command prints.
// RUN: sed -n '/^```c$/,/^```$/{s/^```$//;/^```c/!p}' %root/docs/tutorial.md \
// RUN:   > %t/gemm.c
// RUN: cd %t && lanewise-explain gemm.c %{avx512} | tr -s ' ' > printed
// RUN: grep '^ .* |' %root/docs/tutorial.md | tr -s ' ' > shown
// RUN: not grep -vxFf printed shown

#include "check.h"

#include "listings.c.inc"

static float *randomMatrix(size_t Size) {
  float *Matrix = GUARDED(float, Size);
  for (size_t I = 0; I < Size; ++I)
    Matrix[I] = randomInt(-9, 9);
  return Matrix;
}

static void check(ripple_thd_runtime_t *Runtime, size_t M, size_t N, size_t K) {
  const float *A = randomMatrix(M * K), *B = randomMatrix(K * N);
  float *C = GUARDED(float, M *N);
  gemm_plain(M, N, K, A, B, C);
  gemm_rows(M, N, K, A, B, C);
  gemm_tiles(M, N, K, A, B, C);
  gemm_panels(M, N, K, A, B, C);
  gemm_threads(Runtime, M, N, K, A, B, C);
  for (size_t I = 0; I < M * N; ++I) {
    int Product = 0;
    for (size_t P = 0; P < K; ++P)
      Product += (int)A[I / N * K + P] * (int)B[P * N + I % N];
    CHECK_EQ(C[I], 5 * Product);
  }
}

int main(void) {
  ripple_thd_runtime_t *Runtime = ripple_thd_start(2);
  check(Runtime, 1, 1, 1);
  check(Runtime, 5, 63, 0);
  check(Runtime, 12, 128, 7);
  check(Runtime, 13, 131, 259);
  ripple_thd_stop(Runtime);
}
