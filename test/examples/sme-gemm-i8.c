// REQUIRES: recent-qemu
// RUN: %run-everywhere %s --levels=2 -I%root/examples %root/examples/sme_gemm_i8.c
// RUN: %run-everywhere %s --targets=streaming --levels=2 \
// RUN:   -I%root/examples %root/examples/sme_gemm_i8.c
// RUN: %run-everywhere %s --targets=sme --levels=0,s -Wall -Werror \
// RUN:   -I%root/examples %root/examples/sme_gemm_i8.c

#include "quantized.h"

int main(void) {
  const size_t Sizes[] = {0, 1, 17, 31, 32, 33, 65};
  const size_t Depths[] = {0, 1, 7, 70};
  for (int M = 0; M < 7; ++M)
    for (int N = 0; N < 7; ++N)
      for (int K = 0; K < 4; ++K) {
        Quantized Q = makeQuantized(Sizes[M], Sizes[N], Depths[K]);
        GEMM_INT8(Q);
        checkQuantized(&Q);
      }
}
