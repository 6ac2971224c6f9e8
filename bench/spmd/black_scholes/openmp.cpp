#include "price.h"

extern "C" void black_scholes(const float *Spot, const float *Strike,
                              const float *Years, const float *Rate,
                              const float *Sigma, int Count, float *Out) {
#pragma omp simd
  for (int I = 0; I < Count; ++I)
    Out[I] = callPrice(Spot[I], Strike[I], Years[I], Rate[I], Sigma[I]);
}
