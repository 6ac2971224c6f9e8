// What vector code leaves in the registers sets off no trap in scalar code.

// RUN: %run-everywhere %s --targets=avx2,avx512 --levels=2 -Wall -Werror -lm

// Once this is no longer so, delete ClearLeftovers.h.
// RUN: clang %{avx2} -O2 -DONLY_SCALAR -S %s -o - | FileCheck %s
// CHECK-LABEL: scaledDown:
// CHECK:       vcvtsi2sd %edi, %xmm15
// CHECK:       vcvttpd2dq

__attribute__((noinline)) double scaledDown(int X) { return (int)(X * 0.3); }

#ifndef ONLY_SCALAR
#include "check.h"
#include <fenv.h>
#include <ripple.h>

int feenableexcept(int);

enum { Lanes = 256, Rows = 3 };
static volatile int Ten = 10, Height = Rows;

// Every register ends with bits that are no number.
KERNEL void sumRows(int *To, const int *From, int Count, double *Scaled) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  int Sum = ~From[V];
  for (int Row = 0; Row < Count; ++Row)
    Sum |= ripple_reducemax(1, Sum ^ From[Row * Lanes + V]);
  To[V] = Sum;
  if (Scaled)
    *Scaled = scaledDown(Ten);
}

int main(void) {
  static int From[Rows * Lanes], To[Lanes];
  feenableexcept(FE_INVALID);
  sumRows(To, From, Height, NULL);
  CHECK(scaledDown(Ten) == 3);
  double Scaled = 0;
  sumRows(To, From, Height, &Scaled);
  CHECK(Scaled == 3 && To[Lanes - 1] == -1);
}
#endif
