// Once the sum is dropped, the inner loop has two ways back to its start.

// RUN: clang -O0 -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere %s --levels=2 --targets=avx2,neon | sort -u | diff %t.wanted -
// RUN: %cc %{streaming} -O2 -c %s -o %t.o

#include "Inputs/record.h"

#include <math.h>

typedef struct {
  size_t M, N, K;
  const float *A, *B;
  float *C;
} Job;

#define INSIDE (Y < J.M && X < J.N)

KERNEL void deadSum(Job J, size_t X, size_t Y) {
  float Sum = 1;
  if (INSIDE)
    for (size_t I = 0; I < J.K; ++I) {
      Sum -= J.B[I * J.N + X] * J.A[Y];
      for (size_t K = 0; K < J.K && K <= X; ++K)
        if (X != 1) {
          Sum += J.A[K * J.M + Y] * J.B[K * J.N + X];
          Sum = fmaf(J.A[K * J.M + Y], -J.B[X], Sum);
        } else {
          if (J.B[K * J.N + X] < 2)
            break;
          Sum -= J.B[I * J.N + X] * J.A[Y];
        }
    }
  if (INSIDE)
    Sum = 0;
  if (INSIDE)
    J.C[X] += Sum;
}

SCALAR int main(void) {
  FOR_EACH_SIZE(N)
  for (size_t X = 0; X < 3; ++X) {
    Job J = {2, N, 5, FLOATS(10, 0, 9), FLOATS(5 * N, 0, 30), FLOATS(N, 0, 9)};
    RECORD(N, deadSum(J, X, 1));
  }
}
