/// \file
/// A product of packed matrices on SME, with bias and clamp. Each 32x32 tile of
/// the result is a sum of outer products in the accumulator.

#include "kernels.h"
#include <math.h>
#include <ripple_sme_veclib.h>

// clang-format off
__arm_new("za") __arm_locally_streaming
void gemm(size_t M, size_t N, size_t K, const float *Left, const float *Right,
          float *Out, size_t Stride, float Min, float Max) {
  // clang-format on
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t Lane = ripple_id(Tile, 0);
  for (size_t Top = 0; Top < M; Top += 32) {
    for (size_t Column = 0; Column < N; Column += 32) {
      const float *A = Left + Top * K;
      const float *B = Right + Column * (K + 1);

      zeroAccumulator_f32(Tile);
      outerProductAccumulate_f32(1, B[Lane]); // Each row starts as the biases.
      for (size_t I = 0; I < K; ++I)
        outerProductAccumulate_f32(A[32 * I + Lane], B[32 * (I + 1) + Lane]);

      size_t Rows = M - Top < 32 ? M - Top : 32;
      for (size_t Row = 0; Row < Rows; ++Row) {
        float Sum = getAccumHorizSlice_f32(Tile, Row);
        if (Column + Lane < N)
          Out[(Top + Row) * Stride + Column + Lane] =
              fminf(fmaxf(Sum, Min), Max);
      }
    }
  }
}
