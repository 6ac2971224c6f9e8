// Runs the examples of docs/dispatch.md.
// RUN: %listings extract %t %root/docs/dispatch.md
// RUN: %run-everywhere %s --targets=sse2 --levels=2 -I %t

#include "check.h"

#include "listings.c.inc"

int main(void) {
  float *A = GUARDED(float, 100);
  for (int I = 0; I < 100; ++I)
    A[I] = I + 1;
  CHECK_EQ(sum(A, 100), 5050);
  halve_eight(A);
  CHECK_EQ(sum(A, 100), 5032);
}
