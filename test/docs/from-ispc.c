// Runs the examples of docs/from-ispc.md.
// RUN: %listings extract %t %root/docs/from-ispc.md
// RUN: %run-everywhere %s --targets=avx2,neon --levels=2 -I %t | FileCheck %s

#include "check.h"

#include "listings.c.inc"

int main(void) {
  float *Out = GUARDED(float, 5);
  root_or_square((const float[]){-2, 1, 2, 9, 49}, Out, 5);
  CHECK_INTS(Out, 4, 1, 4, 3, 7);
  // CHECK: -1 -4 -2 -9
  const int Mixed[] = {-1, 3, -4, 0, 0, -2, 6, 5, 3, -9};
  CHECK_EQ(print_negative(stdout, Mixed, 10), 4);
}
