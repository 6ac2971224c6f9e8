/// \file
/// A vector times a packed matrix, with bias and clamp. Each lane is a column.

#include "kernels.h"
#include <math.h>
#include <ripple.h>

// The panels at a time. Four share each load of X.
#ifndef PANELS
#define PANELS 4
#endif

// clang-format off
#ifdef __ARM_FEATURE_SME
__arm_new("za") __arm_locally_streaming
#endif
void gemv(size_t N, size_t K, const float *X, const float *Right, float *Out,
          float Min, float Max) {
  // clang-format on
  ripple_block_t Block = ripple_set_block_shape(0, 32, PANELS);
  size_t Lane = ripple_id(Block, 0);
  ripple_parallel(Block, 1);
  for (size_t Column = 0; Column < N; Column += 32) {
    const float *Panel = Right + Column * (K + 1);
    float Sum = Panel[Lane];
    for (size_t I = 0; I < K; ++I)
      Sum += X[I] * Panel[32 * (I + 1) + Lane];
    if (Column + Lane < N)
      Out[Column + Lane] = fminf(fmaxf(Sum, Min), Max);
  }
}
