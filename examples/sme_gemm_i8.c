/// \file
/// A product of packed 8-bit matrices on SME. Each sum of 32 bits is scaled for
/// its column, rounded, moved to the output's zero point and clamped.

#include "kernels.h"
#include <math.h>
#include <ripple_sme_veclib.h>

// clang-format off
__arm_new("za") __arm_locally_streaming
void gemmInt8(size_t M, size_t N, size_t K, const int8_t *Left,
              const int8_t *Right, int8_t *Out, size_t Stride, int32_t Min,
              int32_t Max, int32_t ZeroPoint) {
  // clang-format on
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t Lane = ripple_id(Tile, 0);
  size_t Byte = ripple_id(ripple_set_block_shape(0, 128), 0);
  size_t Groups = (K + 3) / 4;
  for (size_t Top = 0; Top < M; Top += 32) {
    for (size_t Column = 0; Column < N; Column += 32) {
      const int8_t *A = Left + Top * 4 * Groups;
      const int8_t *Panel = Right + Column * 4 * (Groups + 2);
      const int8_t *B = Panel + 128;

      zeroAccumulator_i32(Tile);
      addHorizToAccumulator_i32(((const int32_t *)Panel)[Lane]);
      for (size_t I = 0; I < Groups; ++I)
        outerProductAccumulate_i8(A[128 * I + Byte], B[128 * I + Byte]);

      float Scale = ((const float *)(B + 128 * Groups))[Lane];
      size_t Rows = M - Top < 32 ? M - Top : 32;
      for (size_t Row = 0; Row < Rows; ++Row) {
        float Real = getAccumHorizSlice_i32(Tile, Row) * Scale;
        // Clamping first keeps the conversion to an integer in range.
        Real = fminf(fmaxf(Real, Min - ZeroPoint), Max - ZeroPoint);
        if (Column + Lane < N)
          Out[(Top + Row) * Stride + Column + Lane] =
              (int32_t)rintf(Real) + ZeroPoint;
      }
    }
  }
}
