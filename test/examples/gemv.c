// RUN: %run-everywhere %s -I%root/examples %root/examples/gemv.c -Wall -Werror

#include "kernels.h"
#include "product.h"

int main(void) {
  const size_t Depths[] = {0, 1, 11};
  for (size_t N = 0; N <= 260; ++N)
    for (int K = 0; K < 3; ++K) {
      Product P = makeProduct(1, N, Depths[K]);
      GEMV(P);
      checkProduct(&P);
    }
}
