// -fveclib names a library, which gets the calls that it has a form for.
// DEFINE: %{ir} = -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %cc %{avx512} -fveclib=libmvec %{ir} --check-prefixes=CHECK,X86
// RUN: %cc %{neon} -fveclib=SLEEF %{ir} --check-prefixes=CHECK,NEON
// RUN: %cc %{sme} -fveclib=SLEEF %{ir} --check-prefixes=CHECK,SME
// RUN: %run-everywhere %s --targets=x86 -fveclib=libmvec

#include "check.h"
#include <math.h>
#include <ripple.h>

// CHECK-LABEL: @kernel(
// X86-COUNT-2: call <8 x float> @_ZGVdN8v_sinf(
// NEON-COUNT-4: call {{.*}}<4 x float> @_ZGVnN4v_sinf(
// SME-NOT: @_ZGV
// CHECK-NOT: @{{(sinf|scalbnf)}}(
// CHECK: ret void
KERNEL void kernel(float *P, double *Q) {
  size_t V = ripple_id(ripple_set_block_shape(0, 15), 0);
  P[V] = scalbnf(sinf(P[V]), (int)V);
  Q[V] = pow(Q[V], Q[V]) + cbrt(Q[V]);
}

// CHECK-LABEL: @main(
int main(void) {
  float *P = GUARDED(float, 15);
  double *Q = GUARDED(double, 15);
  for (int I = 0; I < 15; ++I)
    Q[I] = P[I] = (float)I;
  kernel(P, Q);
  for (volatile int I = 0; I < 15; ++I) {
    CHECK_NEAR(P[I], scalbn(sin(I), I), 1e-6);
    CHECK_NEAR(Q[I], pow(I, I) + cbrt(I), 1e-15);
  }
}
