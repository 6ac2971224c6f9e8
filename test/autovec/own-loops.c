// A loop that Ripple or the packing of statements has made vector code is not
// also reported as declined.

// RUN: %cc %{avx2} -O2 -Rpass=supervectorize -Rpass-missed=supervectorize \
// RUN:   -c %s -o %t.o -Xclang -verify

#include <ripple.h>

void annotated(float *A, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    A[I] += 1;
}

#define CHANNEL(C)                                                             \
  for (int I = 0; I < N; ++I)                                                  \
    Out[4 * I + C] = In[4 * I + C] * Gain[C];

void siblings(int *restrict Out, const int *In, const int *Gain, int N) {
  // expected-remark@+1 {{fusing their loops}}
  CHANNEL(0) CHANNEL(1) CHANNEL(2) CHANNEL(3)
}
