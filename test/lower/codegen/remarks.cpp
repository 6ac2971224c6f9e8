// Remarks tell what was vectorized, and point once at each piece of slow code.
// RUN: %cxx %{avx2} -c -Rpass=ripple -Rpass-missed=ripple -Xclang -verify %s -o %t.o
// RUN: %cxx %{avx2} -O2 -c -Rpass=ripple -Rpass-missed=ripple -Xclang -verify %s -o %t.o
// clang-format off

#include <algorithm>
#include <ripple.h>

int elsewhere(int);

void loop(const int *A, const int *At, int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 16);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I) { // expected-remark {{vectorized this loop in blocks of shape 16, on 256-bit registers}}
    int X = A[At[I]]; // expected-remark {{this load is a gather of shape 16: its addresses are not evenly spaced}}
    X = elsewhere(X); // expected-remark {{the call of 'elsewhere(int)' runs once for each active lane of shape 16}}
    Out[I * N] = X; // expected-remark {{this store is a scatter of shape 16: its addresses are not known to be close together}}
  }
}

void lanes(const int *A, int *Out) { // expected-remark {{vectorized this function in blocks of shape 8x2, on 256-bit registers}}
  ripple_block_t BS = ripple_set_block_shape(0, 8, 2);
  size_t X = ripple_id(BS, 0), Y = ripple_id(BS, 1);
  Out[8 * Y + X] = A[X];
  std::fill_n(Out + A[X], 1, 0); // expected-remark {{this store is a scatter of shape 8}}
}
