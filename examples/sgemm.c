/// \file
/// SGEMM for every target, in three levels:
///
/// - A block of B is packed in panels, and stays in the second-level cache.
/// - A band of rows of A is transposed, and stays in the first-level cache.
/// - A tile of C, a band times a panel, is summed in registers or in SME's ZA.

#include "sgemm.h"

#include <ripple.h>
#include <stdlib.h>

#ifdef __ARM_FEATURE_SME
#define MATRIX_KERNEL __arm_new("za") __arm_locally_streaming
enum { BandRows = 32 };
#else
#define MATRIX_KERNEL
enum { BandRows = 8 };
#endif

enum {
  BlockDepth = 256,
  BlockWidth = 512,
  /// A B of at most so many floats is read where it lies.
  SmallSize = 128 * 128,
};

/// C = Alpha * A * B + Beta * C, or a part of it.
typedef struct {
  size_t M, N, K;
  float Alpha, Beta;
  const float *A, *B;
  float *C;
  size_t StrideA, StrideB, StrideC;
} Product;

static size_t min(size_t X, size_t Y) { return X < Y ? X : Y; }

/// Column k of the first rows of A becomes row k of Band.
static void packBand(size_t Rows, const Product *P, float *Band) {
  ripple_block_t Patch =
      ripple_set_block_shape(0, ripple_native_lanes(float), Rows);
  size_t Y = ripple_id(Patch, 1);
  ripple_parallel(Patch, 0);
  for (size_t I = 0; I < P->K; ++I)
    Band[I * Rows + Y] = Y < P->M ? P->A[Y * P->StrideA + I] : 0;
}

/// Each panel is K rows of so many Columns.
static void packPanels(size_t Columns, const Product *P, float *Panels) {
  ripple_block_t Row = ripple_set_block_shape(0, Columns);
  size_t X = ripple_id(Row, 0);
  for (size_t I = 0; I < P->K; ++I) {
    ripple_parallel(Row, 0);
    for (size_t J = 0; J < P->N; ++J)
      Panels[(ripple_parallel_idx(Row, 0) * P->K + I) * Columns + X] =
          P->B[I * P->StrideB + J];
  }
}

/// The corner of C that fits a tile of Columns x Rows.
static void multiplyTile(size_t Columns, size_t Rows, const Product *P,
                         const float *Band) {
  ripple_block_t Tile = ripple_set_block_shape(0, Columns, Rows);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  if (X >= P->N)
    return;
  float Sum = 0;
  for (size_t I = 0; I < P->K; ++I)
    Sum += Band[I * Rows + Y] * P->B[I * P->StrideB + X];

  if (Y < P->M) {
    float *C = &P->C[Y * P->StrideC + X];
    *C = P->Beta == 0 ? P->Alpha * Sum : P->Alpha * Sum + P->Beta * *C;
  }
}

/// The first Rows of C. Column j of B, if a panel starts there, is at j * Step.
static void multiplyBand(size_t Columns, size_t Rows, const Product *P,
                         size_t Step) {
  _Alignas(64) float Band[BlockDepth * BandRows];
  packBand(Rows, P, Band);
  for (size_t J = 0; J < P->N; J += Columns) {
    Product Rest = *P;
    Rest.N -= J;
    Rest.B += J * Step;
    Rest.C += J;
    // A narrower tile wastes fewer lanes at the edge.
    if (Rest.N > Columns / 2)
      multiplyTile(Columns, Rows, &Rest, Band);
    else if (Rest.N > Columns / 8)
      multiplyTile(Columns / 2, Rows, &Rest, Band);
    else
      multiplyTile(Columns / 8, Rows, &Rest, Band);
  }
}

/// Packs B first, if there are Panels to put it in.
MATRIX_KERNEL static void multiplyBlock(Product P, float *Panels) {
  size_t Columns = 2 * ripple_native_lanes(float);
  size_t Step = 1;
  if (Panels) {
    packPanels(Columns, &P, Panels);
    P.B = Panels;
    P.StrideB = Columns;
    Step = P.K;
  }
  for (size_t Top = 0; Top < P.M; Top += BandRows) {
    Product Rest = P;
    Rest.M -= Top;
    Rest.A += Top * P.StrideA;
    Rest.C += Top * P.StrideC;
    if (Rest.M > BandRows / 2)
      multiplyBand(Columns, BandRows, &Rest, Step);
    else
      multiplyBand(Columns, BandRows / 2, &Rest, Step);
  }
}

void sgemm(size_t M, size_t N, size_t K, float Alpha, const float *A,
           size_t StrideA, const float *B, size_t StrideB, float Beta, float *C,
           size_t StrideC) {
  if (Alpha == 0 || K == 0) {
    for (size_t Row = 0; Row < M; ++Row)
      for (size_t J = 0; J < N; ++J)
        C[Row * StrideC + J] = Beta == 0 ? 0 : Beta * C[Row * StrideC + J];
    return;
  }
  // Without the memory, B is not packed and the result is the same.
  float *Panels = K * N > SmallSize
                      ? aligned_alloc(64, sizeof(float[BlockDepth][BlockWidth]))
                      : NULL;
  for (size_t J = 0; J < N; J += BlockWidth)
    for (size_t I = 0; I < K; I += BlockDepth)
      multiplyBlock((Product){.M = M,
                              .N = min(N - J, BlockWidth),
                              .K = min(K - I, BlockDepth),
                              .Alpha = Alpha,
                              .Beta = I == 0 ? Beta : 1,
                              .A = A + I,
                              .B = B + I * StrideB + J,
                              .C = C + J,
                              .StrideA = StrideA,
                              .StrideB = StrideB,
                              .StrideC = StrideC},
                    Panels);
  free(Panels);
}
