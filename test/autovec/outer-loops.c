// Outer loops, which the cost model must choose by itself.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off | sort -u | diff %t.wanted -
// DEFINE: %{check} = -O2 -ffp-contract=off -Rpass=supervectorize -S %s -o - 2>&1 | FileCheck %s
// RUN: %cc %{avx2} %{check} -DMULTIPLY=vmulps
// RUN: %cc %{avx512} %{check} -DMULTIPLY=vmulps
// RUN: %cc %{neon} %{check} -DMULTIPLY=fmul
// RUN: %cc %{sve256} %{check} -DMULTIPLY=fmul

#include "Inputs/record.h"

KERNEL void gemv(const float *X, const float *W, float *Y, int K, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int Column = 0; Column < N; ++Column) {
    float Sum = 0;
    for (int I = 0; I < K; ++I)
      Sum += X[I] * W[I * N + Column];
    Y[Column] = Sum;
  }
}

KERNEL void mandelbrot(int *Out, float CIm, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I) {
    float CRe = 3.0f * I / N - 2, Re = CRe, Im = CIm;
    int Count = 0;
    for (; Count < 100 && Re * Re + Im * Im <= 4; ++Count) {
      float NewRe = Re * Re - Im * Im + CRe;
      Im = 2 * Re * Im + CIm;
      Re = NewRe;
    }
    Out[I] = Count;
  }
}

// CHECK: {{^}}gemv:
// CHECK-NOT: {{gather|^mandelbrot:}}
// CHECK: [[MULTIPLY]] {{.*(%[yz]mm|\.4s|z[0-9]+\.s)}}
// CHECK: {{^}}mandelbrot:
// CHECK: [[MULTIPLY]] {{.*(%[yz]mm|\.4s|z[0-9]+\.s)}}

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    int K = N % 11;
    RECORD(N, gemv(FLOATS(K, -99, 99), FLOATS(K * N, -99, 99), FLOATS(N, 0, 0),
                   K, N));
    // The result overwrites the vector, and then a row of the matrix.
    float *X = FLOATS(N + 3, -9, 9);
    RECORD(N, gemv(X, FLOATS(3 * N, -3, 3), X, 3, N));
    float *W = FLOATS(3 * N + 1, -9, 9);
    RECORD(N, gemv(FLOATS(3, -3, 3), W, W + N + 1, 3, N));
    RECORD(N, mandelbrot(INTS(N, 0, 0), 0.4f, N));
  }
}
