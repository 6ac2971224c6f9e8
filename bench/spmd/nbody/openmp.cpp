#include "gravity.h"

extern "C" void nbody(const float *X, const float *Y, const float *Z,
                      const float *Mass, int Count, float *Ax, float *Ay,
                      float *Az) {
#pragma omp simd
  for (int I = 0; I < Count; ++I) {
    Vec Sum = pull({X[I], Y[I], Z[I]}, X, Y, Z, Mass, Count);
    Ax[I] = Sum.X;
    Ay[I] = Sum.Y;
    Az[I] = Sum.Z;
  }
}
