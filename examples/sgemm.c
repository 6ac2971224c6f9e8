/// \file
/// SGEMM for every target, in three levels:
///
/// - A block of B is packed in panels, and stays in the outer caches.
/// - A band of rows of A is transposed, and stays in the first-level cache.
/// - A tile of C, a band times a panel, is summed in registers or in SME's ZA.
///
/// Packing does not repay a small product, which skips what it can of it.

#include "sgemm.h"

#include <ripple.h>
#include <stdlib.h>

#ifdef __ARM_FEATURE_SME
#define MATRIX_KERNEL __arm_new("za") __arm_locally_streaming
enum { BandRows = 32, AlwaysTransposes = 1 };
#else
#define MATRIX_KERNEL
enum { BandRows = 8, AlwaysTransposes = 0 };
#endif

enum {
  BlockDepth = 256,
  BlockWidth = 1024,
  /// A B of at most so many floats is small.
  SmallSize = 128 * 128,
};

/// C = Alpha * A * B + Beta * C, or a part of it.
typedef struct {
  size_t M, N, K;
  float Alpha, Beta;
  const float *A, *B;
  float *C;
  size_t StrideA, StrideB, StrideC;
  /// From one column of A to the next, and per column from one panel of B to
  /// the next. Both are 1 until the matrix is packed.
  size_t StepA, StepB;
} Product;

static Product fromRow(Product P, size_t Row) {
  P.M -= Row;
  P.A += Row * P.StrideA;
  P.C += Row * P.StrideC;
  return P;
}

static Product fromColumn(Product P, size_t Column) {
  P.N -= Column;
  P.B += Column * P.StepB;
  P.C += Column;
  return P;
}

static size_t min(size_t X, size_t Y) { return X < Y ? X : Y; }

/// Transposes the first Rows of A into Band, padded with zeros.
static void packBand(size_t Rows, Product *P, float *Band) {
  ripple_block_t Patch =
      ripple_set_block_shape(0, ripple_native_lanes(float), Rows);
  size_t Y = ripple_id(Patch, 1);
  ripple_parallel(Patch, 0);
  for (size_t I = 0; I < P->K; ++I)
    Band[I * Rows + Y] = Y < P->M ? P->A[Y * P->StrideA + I] : 0;
  P->A = Band;
  P->StrideA = 1;
  P->StepA = Rows;
}

/// Copies B into Panels of so many Columns.
static void packPanels(size_t Columns, Product *P, float *Panels) {
  ripple_block_t Row = ripple_set_block_shape(0, Columns);
  size_t X = ripple_id(Row, 0);
  for (size_t I = 0; I < P->K; ++I) {
    ripple_parallel(Row, 0);
    for (size_t J = 0; J < P->N; ++J)
      Panels[(ripple_parallel_idx(Row, 0) * P->K + I) * Columns + X] =
          P->B[I * P->StrideB + J];
  }
  P->B = Panels;
  P->StrideB = Columns;
  P->StepB = P->K;
}

/// The corner of C that fits a tile. A must have all of its Rows.
static void multiplyTile(size_t Columns, size_t Rows, Product P) {
  ripple_block_t Tile = ripple_set_block_shape(0, Columns, Rows);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  float *C = &P.C[Y * P.StrideC + X];
  if (P.StepB > 1) // The product is large, so C is not in the cache.
    __builtin_prefetch(C);
  if (X < P.N) {
    float Sum = 0;
    for (size_t I = 0; I < P.K; ++I)
      Sum += P.A[Y * P.StrideA + I * P.StepA] * P.B[I * P.StrideB + X];
    if (P.Alpha != 1)
      Sum *= P.Alpha;
    if (Y < P.M)
      *C = P.Beta == 0 ? Sum : Sum + P.Beta * *C;
  }
}

/// The first Rows of C.
static void multiplyBand(size_t Columns, size_t Rows, Product P) {
  size_t J = 0;
  if (!AlwaysTransposes && P.StepB == 1 && P.M >= Rows)
    for (; J + Columns / 2 < P.N; J += Columns)
      multiplyTile(Columns, Rows, fromColumn(P, J));
  if (J >= P.N)
    return;

  _Alignas(64) float Band[BlockDepth * BandRows];
  packBand(Rows, &P, Band);
  for (; J < P.N; J += Columns) {
    // A narrower tile wastes fewer lanes at the edge.
    if (P.N - J > Columns / 2)
      multiplyTile(Columns, Rows, fromColumn(P, J));
    else if (P.N - J > Columns / 8)
      multiplyTile(Columns / 2, Rows, fromColumn(P, J));
    else
      multiplyTile(Columns / 8, Rows, fromColumn(P, J));
  }
}

/// Packs B first, if there are Panels to put it in.
MATRIX_KERNEL static void multiplyBlock(Product P, float *Panels) {
  size_t Columns = 2 * ripple_native_lanes(float);
  P.StepA = P.StepB = 1;
  if (Panels)
    packPanels(Columns, &P, Panels);
  for (size_t Top = 0; Top < P.M; Top += BandRows) {
    if (P.M - Top > BandRows / 2)
      multiplyBand(Columns, BandRows, fromRow(P, Top));
    else
      multiplyBand(Columns, BandRows / 2, fromRow(P, Top));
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
