// A library that lacks a function for narrow vectors leaves it to the C
// library, whose results no flag here allows us to change.
// RUN: %run-everywhere %s --levels=2 --targets=x86 -fveclib=AMDLIBM -fno-math-errno

#include "check.h"

#include <math.h>

enum { Count = 1024 };

KERNEL void arcSines(const double *restrict A, double *restrict Out, int N) {
  for (int I = 0; I < N; ++I) {
    double X = A[I];
    for (int K = 0; K < N; ++K)
      X *= A[N + K];
    Out[I] = asin(X);
  }
}

int main(void) {
  static double A[2 * Count], Out[Count];
  for (int I = 0; I < 2 * Count; ++I)
    A[I] = I < Count ? (double)I / Count : 1;
  arcSines(A, Out, Count);
  double (*volatile Scalar)(double) = asin;
  for (int I = 0; I < Count; ++I)
    CHECK_EQ(Out[I], Scalar(A[I]));
}
