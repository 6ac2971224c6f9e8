#include "noise.h"
#include <ripple.h>

extern "C" void noise(const float *X, const float *Y, const float *Z, int Count,
                      int Octaves, float *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  ripple_parallel(Block, 0);
  for (int I = 0; I < Count; ++I)
    Out[I] = turbulence(X[I], Y[I], Z[I], Octaves);
}
