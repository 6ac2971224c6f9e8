// Large blocks make loops of the accesses that a target cannot mask or gather.
// RUN: %run-everywhere %s --targets=sse2,neon,sme
// RUN: %cc %{sse2} -O2 -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s --implicit-check-not=llvm.masked < %t.ll

#include "check.h"
#include <ripple.h>

// CHECK-LABEL: define {{.*}} @lookUp(
// CHECK: fmul <4 x float>
KERNEL void lookUp(float *Out, const float *In, const int *Index, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 30, 10);
  ripple_parallel(Block, 0, 1);
  for (int I = 0; I < N; ++I)
    if (In[I] > 0)
      Out[I] = 2 * In[Index[I]];
}

int main(void) {
  for (int N = 1; N < 1000; N += 299)
    for (int Least = -1; Least <= 1; Least += 2) {
      float *In = GUARDED(float, N), *Out = GUARDED(float, N);
      int *Index = GUARDED(int, N);
      for (int I = 0; I < N; ++I) {
        In[I] = randomInt(Least, 9);
        Index[I] = In[I] > 0 ? randomInt(0, N - 1) : 1 << 30;
      }
      lookUp(Out, In, Index, N);
      for (int I = 0; I < N; ++I)
        CHECK_EQ(Out[I], In[I] > 0 ? 2 * In[Index[I]] : 0);
    }
}
