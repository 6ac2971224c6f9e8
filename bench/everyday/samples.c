/// \file
/// What needs -fno-math-errno.

#include "kernels.h"

#include <math.h>

void toPCM(int16_t *Out, const float *In, int N) {
  for (int I = 0; I < N; ++I) {
    float Sample = In[I] * 32768;
    Out[I] = Sample >= 32767    ? 32767
             : Sample <= -32768 ? -32768
                                : lrintf(Sample);
  }
}
