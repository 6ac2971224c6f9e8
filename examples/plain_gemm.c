/// \file
/// A product of packed matrices, with bias and clamp, for every target. On SME
/// the sum lives in ZA. Elsewhere it is computed a strip of registers at a
/// time.

#include "kernels.h"
#include <math.h>
#include <ripple.h>

// clang-format off
#ifdef __ARM_FEATURE_SME
__arm_new("za") __arm_locally_streaming
#endif
void gemm(size_t M, size_t N, size_t K, const float *Left, const float *Right,
          float *Out, size_t Stride, float Min, float Max) {
  // clang-format on
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  for (size_t Top = 0; Top < M; Top += 32) {
    for (size_t Column = 0; Column < N; Column += 32) {
      const float *A = Left + Top * K;
      const float *B = Right + Column * (K + 1);

      float Sum = B[X];
      for (size_t I = 0; I < K; ++I)
        Sum += A[32 * I + Y] * B[32 * (I + 1) + X];

      if (Y < M - Top && X < N - Column)
        Out[(Top + Y) * Stride + Column + X] = fminf(fmaxf(Sum, Min), Max);
    }
  }
}
