#include "noise.h"

extern "C" void noise(const float *X, const float *Y, const float *Z, int Count,
                      int Octaves, float *Out) {
#pragma omp simd
  for (int I = 0; I < Count; ++I)
    Out[I] = turbulence(X[I], Y[I], Z[I], Octaves);
}
