// Where floating-point exceptions are observed, an inactive lane raises none.
// RUN: %run-everywhere %s --targets=sse2,avx512,neon -ftrapping-math -fno-math-errno
// RUN: %cc -c -ftrapping-math -fno-math-errno -Rpass-missed=ripple -Xclang -verify %s -o %t.o
// expected-no-diagnostics
// A division or a root raises none in any case.
// RUN: %run-everywhere %s --targets=x86,neon,sve256 -fno-math-errno

#include "check.h"
#include <fenv.h>
#include <math.h>
#include <ripple.h>

KERNEL static void roots(const float *In, float *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 7);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    if (In[I] > 0)
      Out[I] = sqrtf(In[I]) + (int)(16 / In[I]);
}

int main(void) {
  const float In[9] = {4, -1, 0, 16, -4, 1, 0, -9, 4};
  float Out[9] = {0};
  feclearexcept(FE_ALL_EXCEPT);
  roots(In, Out, 9);
  CHECK_EQ(fetestexcept(FE_ALL_EXCEPT), 0);
  CHECK_INTS(Out, 6, 0, 0, 5, 0, 17, 0, 0, 6);
}
