// Runs the examples of docs/from-intrinsics.md.
// RUN: %listings extract %t %root/docs/from-intrinsics.md
// RUN: %run-everywhere %s --targets=avx2,neon --levels=2 -I %t
// RUN: %cc %{avx2} -O2 -I %t -S %s -o - | FileCheck %s

// CHECK-LABEL: scale_all:
// CHECK: vpmulhrsw

#include "check.h"

#include "listings.c.inc"

int main(void) {
  enum { N = 43 };
  float In[N], *Out = GUARDED(float, N);
  short *Samples = GUARDED(short, N), *Halves = GUARDED(short, N);
  for (int I = 0; I < N; ++I) {
    In[I] = I % 2 ? I : -16 * I;
    Samples[I] = 2 * I - 1;
    Halves[I] = 1 << 14;
  }
  leaky(In, Out, N);
  scale_all(Samples, Halves, N);
  for (int I = 0; I < N; ++I) {
    CHECK_EQ(Out[I], I % 2 ? I : -4 * I);
    CHECK_EQ(Samples[I], I);
  }
#ifdef __AVX2__
  leaky_avx2(In, In, N);
  CHECK_ARRAY_EQ(In, Out, N);
#endif
}
