// __bf16 is rounded correctly, with no help from a library.
// RUN: %run-everywhere %s --targets=sse2,avx512,neon,sve256,sme
// RUN: %cc %{sse2} -O2 -S %s -DKERNELS_ONLY -o - | FileCheck %s
// CHECK-NOT: __trunc

#include "check.h"
#include <ripple.h>

enum { Count = 1000 };

KERNEL void convert(const double *In, __bf16 *Out) {
  ripple_block_t B = ripple_set_block_shape(0, 24);
  ripple_parallel(B, 0);
  for (int I = 0; I < Count; ++I) {
    __bf16 X = In[I], Product = X;
    for (int Round = 0; Round < I % 3; ++Round)
      Product *= X;
    Out[I] = X;
    Out[Count + I] = (float)In[I];
    Out[2 * Count + I] = I * 77 - 30000;
    Out[3 * Count + I] = X < 0 ? -X : Product;
  }
}

#ifndef KERNELS_ONLY
#include "bfloat.h"

int main(void) {
  double In[Count] = {NAN, INFINITY, -INFINITY, 3.4e38, 1e300, -1e-40, 1e-300};
  // At the ties between two values, and just to either side.
  for (int I = 7; I < Count; ++I)
    In[I] = ldexp(randomInt(-511, 511) + randomInt(-1, 1) * 0x1p-30,
                  randomInt(-40, 20));
  __bf16 *Out = GUARDED(__bf16, 4 * Count);
  convert(In, Out);
  for (int I = 0; I < Count; ++I) {
    double X = __truncdfbf2(In[I]), Product = X;
    for (int Round = 0; Round < I % 3; ++Round)
      Product = __truncdfbf2(Product * X);
    CHECK_EQ(asDouble(Out[I]), asDouble(X));
    CHECK_EQ(asDouble(Out[Count + I]), asDouble(__truncdfbf2((float)In[I])));
    CHECK_EQ(asDouble(Out[2 * Count + I]),
             asDouble(__truncdfbf2(I * 77 - 30000)));
    CHECK_EQ(asDouble(Out[3 * Count + I]), asDouble(X < 0 ? -X : Product));
  }
}
#endif
