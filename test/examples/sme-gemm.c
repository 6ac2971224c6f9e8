// RUN: %run-everywhere %s --levels=2 -I%root/examples %root/examples/sme_gemm.c
// RUN: %run-everywhere %s --targets=streaming --levels=2 \
// RUN:   -I%root/examples %root/examples/sme_gemm.c
// RUN: %run-everywhere %s --targets=sme --levels=0,s -Wall -Werror \
// RUN:   -I%root/examples %root/examples/sme_gemm.c

// The k loop is four loads, four outer products and its own overhead.
// RUN: %cc %{sme} -O2 -S %root/examples/sme_gemm.c -o - | FileCheck %s
// CHECK:      zero {za}
// CHECK:      Inner Loop Header: Depth=3
// CHECK-NOT:  {{\[sp|\[x29|^.LBB}}
// CHECK:      fmopa za0.s
// CHECK-NOT:  {{\[sp|\[x29|^.LBB}}
// CHECK:      fmopa za3.s
// CHECK-NOT:  {{\[sp|\[x29|^.LBB}}
// CHECK:      b.{{..}} .LBB

#include "kernels.h"
#include "product.h"

int main(void) {
  const size_t Sizes[] = {0, 1, 16, 17, 31, 32, 33, 65};
  const size_t Depths[] = {0, 1, 5};
  for (int M = 0; M < 8; ++M)
    for (int N = 0; N < 8; ++N)
      for (int K = 0; K < 3; ++K) {
        Product P = makeProduct(Sizes[M], Sizes[N], Depths[K]);
        GEMM(P);
        checkProduct(&P);
      }
}
