// A native vector of three halves is passed as a double, which it does not fill.
// RUN: %run-everywhere %s --targets=sse2,avx512,neon

#include "check.h"

#include <ripple.h>

KERNEL static void copyLastToMiddle(_Float16 *A, const bool *Wanted) {
  ripple_block_t BS = ripple_set_block_shape(0, 3);
  size_t V = ripple_id(BS, 0);
  _Float16 Own = A[V];
  if (Wanted[V]) {
    auto Native = ripple_to_vec<3>(Own);
    Native[1] = Native[2];
    A[V] = vec_to_ripple(BS, Native);
  }
}

int main() {
  _Float16 A[] = {1, 2, 3};
  const bool Wanted[] = {true, true, false};
  copyLastToMiddle(A, Wanted);
  CHECK_INTS(A, 1, 3, 3);
}
