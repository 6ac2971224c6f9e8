// Runs the examples of docs/threads.md that are not programs.
// RUN: %listings extract %t %root/docs/threads.md
// RUN: %run-everywhere %s --targets=avx2 --levels=2 -fopenmp -I %t

#include "check.h"

#include "listings.c.inc"

int main(void) {
  int *A = GUARDED(int, 100);
  for (int I = 0; I < 100; ++I)
    A[I] = I + 1;
  CHECK_EQ(sum_of_squares(A, 100), 338350);
}
