// A choice between long doubles has no vector instruction to be mistaken for.
// RUN: %run-everywhere %s --targets=wasm,relaxed

#include "check.h"
#include <ripple.h>

KERNEL void larger(long double *X, const long double *Y) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  X[V] = X[V] >= Y[V] ? X[V] : Y[V];
}

int main(void) {
  long double X[] = {1, 6, 3, 8}, Y[] = {5, 2, 7, 4};
  larger(X, Y);
  for (int I = 0; I < 4; ++I)
    CHECK_EQ((int)X[I], 5 + I);
}
