// A loop takes the numbers of dimensions and a reduction takes a bit mask, so
// 0 and 1 are easily mixed up.
// RUN: %cc -c -Xclang -verify %s -o %t.o
// RUN: %cxx -O2 -x c++ -c -Xclang -verify %s -o %t.o
// RUN: not %cc -fsyntax-only -DOMITTED %s 2>&1 | FileCheck %s
// RUN: not %cxx -fsyntax-only -DOMITTED -x c++ %s 2>&1 | FileCheck %s

#include <ripple.h>

void noSuchDimension(int *A, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 8);
  ripple_parallel(Block, 1);
  for (int I = 0; I < N; ++I) // expected-warning {{has no dimension 1}}
    A[I] = I;
}

void dimensionOfOneLane(int *A, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 8, 1);
  ripple_parallel(Block, 1);
  for (int I = 0; I < N; ++I)
    A[I] = I;
}

void emptyMask(int *A) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  A[V] -= ripple_reducemin(0, A[V]); // expected-warning {{combines no lanes}}
  A[V] = ripple_scanadd(0, A[V]);    // expected-warning {{combines no lanes}}
  A[V] = ripple_any(0, A[V]);        // expected-warning {{combines no lanes}}
}

#ifdef OMITTED
// CHECK: error: {{.*}} give the dimensions first, as in ripple_reduceadd(1, x)
// CHECK-NOT: candidate
// CHECK: error: {{.*}} give the dimensions first, as in ripple_scanxor(1, x)
// CHECK-NOT: candidate
float sum(float X) { return ripple_reduceadd(X); }
int parity(int X) { return ripple_scanxor(X); }
#endif
