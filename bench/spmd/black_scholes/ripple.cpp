#include "price.h"
#include <ripple.h>

extern "C" void black_scholes(const float *Spot, const float *Strike,
                              const float *Years, const float *Rate,
                              const float *Sigma, int Count, float *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  ripple_parallel(Block, 0);
  for (int I = 0; I < Count; ++I)
    Out[I] = callPrice(Spot[I], Strike[I], Years[I], Rate[I], Sigma[I]);
}
