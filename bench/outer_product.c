/// \file
/// The inner kernel of a GEMM, on a block of 64x6, in Ripple and in intrinsics.

#include "check.h"
#include "timing.h"

#include <immintrin.h>
#include <ripple.h>
#include <string.h>

/// The depth lets all the operands stay in the first-level cache.
enum { Columns = 64, Rows = 6, Depth = 96 };

typedef struct {
  _Alignas(64) float B[Depth][Columns];
  float C[Rows][Columns];
  float A[Depth][Rows];
} Operands;

static void withRipple(void *Data) {
  Operands *O = Data;
  ripple_block_t Block = ripple_set_block_shape(0, Columns, Rows);
  size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  float Sum = 0;
  for (int K = 0; K < Depth; ++K)
    Sum += O->A[K][Y] * O->B[K][X];
  O->C[Y][X] = Sum;
}

static void withIntrinsics(void *Data) {
  Operands *O = Data;
  __m512 Sum[Rows][4] = {0};
  for (int K = 0; K < Depth; ++K)
    for (int Y = 0; Y < Rows; ++Y)
      for (int X = 0; X < 4; ++X)
        Sum[Y][X] =
            _mm512_fmadd_ps(_mm512_set1_ps(O->A[K][Y]),
                            _mm512_load_ps(&O->B[K][16 * X]), Sum[Y][X]);
  for (int Y = 0; Y < Rows; ++Y)
    for (int X = 0; X < 4; ++X)
      _mm512_store_ps(&O->C[Y][16 * X], Sum[Y][X]);
}

static void checkKernel(Work *Run, Operands *O) {
  memset(O->C, 0xff, sizeof O->C);
  Run(O);
  for (int Y = 0; Y < Rows; ++Y)
    for (int X = 0; X < Columns; ++X) {
      float Want = 0;
      for (int K = 0; K < Depth; ++K)
        Want += O->A[K][Y] * O->B[K][X];
      CHECK_EQ(O->C[Y][X], Want);
    }
}

int main(void) {
  static Operands O;
  for (int K = 0; K < Depth; ++K)
    for (int X = 0; X < Columns; ++X) {
      O.A[K][X % Rows] = randomInt(-9, 9);
      O.B[K][X] = randomInt(-9, 9);
    }
  checkKernel(withRipple, &O);
  checkKernel(withIntrinsics, &O);

  Comparison Times = compare(withRipple, withIntrinsics, &O);
  double Gigaflops = 2e-9 * Columns * Rows * Depth;
  printf("  Ripple %.1f GFLOP/s, intrinsics %.1f GFLOP/s: %.2fx\n",
         Gigaflops / Times.OurSeconds, Gigaflops / Times.PeerSeconds,
         Times.Speedup);
}
