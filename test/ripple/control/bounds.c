// A bound on `First + lane` holds in the right lanes, also where the sum wraps.
// RUN: %run-everywhere %s --targets=avx2,avx512,neon,sve256,sme --levels=2

#include "check.h"
#include <ripple.h>

enum { Lanes = 20 };

KERNEL static void mark(size_t First, size_t N, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  Out[V] = N > First + V;
  if (First + V >= N)
    Out[V] += 2;
  if (V >= N)
    return;
  Out[V] += (int)V >= (int)First ? 4 : 8;
}

int main(void) {
  const size_t Near[] = {0,          1,   19,  20,  21, 1ULL << 32,
                         1ULL << 63, -21, -20, -19, -7, -1};
  int *Out = GUARDED(int, Lanes);
  for (int I = 0; I < 12 * 12; ++I) {
    size_t First = Near[I / 12], N = Near[I % 12];
    mark(First, N, Out);
    for (size_t V = 0; V < Lanes; ++V)
      CHECK_EQ(Out[V], (First + V < N ? 1 : 2) + (V >= N                 ? 0
                                                  : (int)V >= (int)First ? 4
                                                                         : 8));
  }
}
