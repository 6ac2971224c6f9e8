/// \file
/// The inner kernel of a GEMM on a block of COLUMNS x ROWS, in Ripple and in
/// intrinsics. Those take a strip of STRIP_ROWS x STRIP_COLUMNS at a time, to
/// fit the registers.

#include "check.h"
#include "timing.h"

#include <immintrin.h>
#include <ripple_sme_veclib.h>
#include <string.h>

/// The depth lets all the operands stay in the first-level cache.
enum { Columns = COLUMNS, Rows = ROWS, Depth = 96 };

#ifdef __AVX512F__
typedef __m512 Register;
#define INTRINSIC(Name) _mm512_##Name##_ps
#else
typedef __m256 Register;
#define INTRINSIC(Name) _mm256_##Name##_ps
#endif
enum { Lanes = sizeof(Register) / sizeof(float) };

typedef struct {
  _Alignas(64) float B[Depth][Columns];
  float C[Rows][Columns];
  float A[Depth][Rows];
} Operands;

static void plainly(void *Data) {
  Operands *O = Data;
  ripple_block_t Tile = ripple_set_block_shape(0, Columns, Rows);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  float Sum = 0;
  for (int K = 0; K < Depth; ++K)
    Sum += O->A[K][Y] * O->B[K][X];
  O->C[Y][X] = Sum;
}

#if COLUMNS == 32 && ROWS == 32
__arm_new("za") __arm_locally_streaming static void withLibrary(void *Data) {
  Operands *O = Data;
  ripple_block_t Tile = ripple_set_block_shape(0, Columns, Rows);
  size_t Lane = ripple_id(Tile, 0);
  zeroAccumulator_f32(Tile);
  for (int K = 0; K < Depth; ++K)
    outerProductAccumulate_f32(O->A[K][Lane], O->B[K][Lane]);
  for (int Row = 0; Row < Rows; ++Row)
    O->C[Row][Lane] = getAccumHorizSlice_f32(Tile, Row);
}
#endif

static void withIntrinsics(void *Data) {
  enum { Height = STRIP_ROWS, Width = STRIP_COLUMNS / Lanes };
  Operands *O = Data;
  for (int Top = 0; Top < Rows; Top += Height)
    for (int Left = 0; Left < Columns; Left += Width * Lanes) {
      Register Sum[Height][Width] = {0};
      for (int K = 0; K < Depth; ++K)
        for (int Y = 0; Y < Height; ++Y)
          for (int X = 0; X < Width; ++X)
            Sum[Y][X] = INTRINSIC(fmadd)(
                INTRINSIC(set1)(O->A[K][Top + Y]),
                INTRINSIC(load)(&O->B[K][Left + Lanes * X]), Sum[Y][X]);
      for (int Y = 0; Y < Height; ++Y)
        for (int X = 0; X < Width; ++X)
          INTRINSIC(store)(&O->C[Top + Y][Left + Lanes * X], Sum[Y][X]);
    }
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

static void measure(const char *Name, Work *Run, Operands *O) {
  checkKernel(Run, O);
  Comparison Times = compare(Run, withIntrinsics, O);
  double Gigaflops = 2e-9 * Columns * Rows * Depth;
  printf("  %-8s %.1f GFLOP/s, intrinsics %.1f GFLOP/s: %.2fx\n", Name,
         Gigaflops / Times.OurSeconds, Gigaflops / Times.PeerSeconds,
         Times.Speedup);
}

int main(void) {
  static Operands O;
  for (int K = 0; K < Depth; ++K)
    for (int X = 0; X < Columns; ++X) {
      O.A[K][X % Rows] = randomInt(-9, 9);
      O.B[K][X] = randomInt(-9, 9);
    }
  checkKernel(withIntrinsics, &O);
  measure("plain", plainly, &O);
#if COLUMNS == 32 && ROWS == 32
  measure("library", withLibrary, &O);
#endif
}
