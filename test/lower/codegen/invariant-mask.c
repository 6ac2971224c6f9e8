// The mask of an edge is made once, though the loop is short of registers.
// RUN: %cc %{avx512} -O2 -S %s -o - | FileCheck %s
// CHECK:     Inner Loop Header
// CHECK-NOT: vpcmp
// CHECK:     jne

#include <ripple.h>

void edge(const float *A, const float *B, float *C, size_t Width, int Depth) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 12);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  float Sum = 0;
  if (X < Width)
    for (int K = 0; K < Depth; ++K)
      Sum += A[12 * K + Y] * B[Width * K + X];
  C[32 * Y + X] = Sum;
}
