/// \file
/// Outer products into a block of 32x32, which is twice AVX-512's registers:
/// written plainly, through the SME library, and in strips of intrinsics.

#include "check.h"
#include "timing.h"

#include <immintrin.h>
#include <ripple_sme_veclib.h>
#include <string.h>

/// The depth lets all the operands stay in the first-level cache.
enum { Side = 32, StripRows = 8, Depth = 96 };

typedef struct {
  _Alignas(64) float A[Depth][Side];
  float B[Depth][Side];
  float C[Side][Side];
} Operands;

static void plainly(void *Data) {
  Operands *O = Data;
  ripple_block_t Tile = ripple_set_block_shape(0, Side, Side);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  float Sum = 0;
  for (int K = 0; K < Depth; ++K)
    Sum += O->A[K][Y] * O->B[K][X];
  O->C[Y][X] = Sum;
}

__arm_new("za") __arm_locally_streaming static void withLibrary(void *Data) {
  Operands *O = Data;
  ripple_block_t Tile = ripple_set_block_shape(0, Side, Side);
  size_t Lane = ripple_id(Tile, 0);
  zeroAccumulator_f32(Tile);
  for (int K = 0; K < Depth; ++K)
    outerProductAccumulate_f32(O->A[K][Lane], O->B[K][Lane]);
  for (int Row = 0; Row < Side; ++Row)
    O->C[Row][Lane] = getAccumHorizSlice_f32(Tile, Row);
}

static void withIntrinsics(void *Data) {
  Operands *O = Data;
  for (int Top = 0; Top < Side; Top += StripRows) {
    __m512 Sum[StripRows][2] = {0};
    for (int K = 0; K < Depth; ++K)
      for (int Y = 0; Y < StripRows; ++Y)
        for (int X = 0; X < 2; ++X)
          Sum[Y][X] =
              _mm512_fmadd_ps(_mm512_set1_ps(O->A[K][Top + Y]),
                              _mm512_load_ps(&O->B[K][16 * X]), Sum[Y][X]);
    for (int Y = 0; Y < StripRows; ++Y)
      for (int X = 0; X < 2; ++X)
        _mm512_store_ps(&O->C[Top + Y][16 * X], Sum[Y][X]);
  }
}

static void checkKernel(Work *Run, Operands *O) {
  memset(O->C, 0xff, sizeof O->C);
  Run(O);
  for (int Y = 0; Y < Side; ++Y)
    for (int X = 0; X < Side; ++X) {
      float Want = 0;
      for (int K = 0; K < Depth; ++K)
        Want += O->A[K][Y] * O->B[K][X];
      CHECK_EQ(O->C[Y][X], Want);
    }
}

static void measure(const char *Name, Work *Run, Operands *O) {
  checkKernel(Run, O);
  Comparison Times = compare(Run, withIntrinsics, O);
  double Gigaflops = 2e-9 * Side * Side * Depth;
  printf("  %-8s %.1f GFLOP/s, intrinsics %.1f GFLOP/s: %.2fx\n", Name,
         Gigaflops / Times.OurSeconds, Gigaflops / Times.PeerSeconds,
         Times.Speedup);
}

int main(void) {
  static Operands O;
  for (int K = 0; K < Depth; ++K)
    for (int X = 0; X < Side; ++X) {
      O.A[K][X] = randomInt(-9, 9);
      O.B[K][X] = randomInt(-9, 9);
    }
  checkKernel(withIntrinsics, &O);
  measure("plain", plainly, &O);
  measure("library", withLibrary, &O);
}
