/// \file
/// The matrix kernels as other people would write them. They should be as fast
/// as the examples.

#include "styles.h"

#include <algorithm>
#include <cmath>
#include <ripple_sme_veclib.h>

// clang-format off
#define MATRIX_KERNEL __arm_new("za") __arm_locally_streaming
// clang-format on

/// Untyped pointers that walk, a stride in bytes, and the standard clamp.
MATRIX_KERNEL static void walking(size_t M, size_t N, size_t K,
                                  const void *Left, const void *Right,
                                  void *Out, size_t StrideBytes, float Min,
                                  float Max) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t X = ripple_id(Tile, 0);
  for (size_t Top = 0; Top < M; Top += 32) {
    const auto *B = static_cast<const float *>(Right);
    for (size_t Column = 0; Column < N; Column += 32) {
      const float *A = static_cast<const float *>(Left) + Top * K;
      zeroAccumulator_f32(Tile);
      outerProductAccumulate_f32(1.0F, B[X]);
      B += 32;
      for (const float *End = A + 32 * K; A != End; A += 32, B += 32)
        outerProductAccumulate_f32(A[X], B[X]);
      char *To = static_cast<char *>(Out) + Top * StrideBytes;
      for (size_t Row = 0; Row < std::min<size_t>(32, M - Top); ++Row) {
        if (Column + X < N)
          reinterpret_cast<float *>(To)[Column + X] =
              std::min(std::max(getAccumHorizSlice_f32(Tile, Row), Min), Max);
        To += StrideBytes;
      }
    }
  }
}

void gemmWalking(size_t M, size_t N, size_t K, const float *Left,
                 const float *Right, float *Out, size_t Stride, float Min,
                 float Max) {
  walking(M, N, K, Left, Right, Out, Stride * sizeof *Out, Min, Max);
}

/// Counters of type int, absolute rows, and an annotated loop that stores.
MATRIX_KERNEL static void annotated(int M, int N, int K, const float *Left,
                                    const float *Right, float *Out, int Stride,
                                    float Min, float Max) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  int X = ripple_id(Tile, 0);
  for (int Top = 0; Top < M; Top += 32)
    for (int First = 0; First < N; First += 32) {
      const float *A = &Left[Top * K], *B = &Right[First * (K + 1)];
      zeroAccumulator_f32(Tile);
      outerProductAccumulate_f32(1, B[X]);
      for (int I = 0; I < K; ++I)
        outerProductAccumulate_f32(A[I * 32 + X], B[32 + I * 32 + X]);
      for (int Row = Top; Row < std::min(Top + 32, M); ++Row) {
        float Sum = getAccumHorizSlice_f32(Tile, Row - Top);
        ripple_parallel(Tile, 0);
        for (int Column = First; Column < std::min(First + 32, N); ++Column)
          Out[Row * Stride + Column] = std::clamp(Sum, Min, Max);
      }
    }
}

void gemmAnnotated(size_t M, size_t N, size_t K, const float *Left,
                   const float *Right, float *Out, size_t Stride, float Min,
                   float Max) {
  annotated(M, N, K, Left, Right, Out, Stride, Min, Max);
}

/// Always 32 rows, each under a test of both edges.
MATRIX_KERNEL void gemmGuarded(size_t M, size_t N, size_t K, const float *Left,
                               const float *Right, float *Out, size_t Stride,
                               float Min, float Max) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t X = ripple_id(Tile, 0);
  for (size_t Top = 0; Top < M; Top += 32)
    for (size_t Column = 0; Column < N; Column += 32) {
      const float *A = Left + Top * K, *B = Right + Column * (K + 1);
      zeroAccumulator_f32(Tile);
      outerProductAccumulate_f32(1, B[X]);
      for (size_t I = 0; I < K; ++I)
        outerProductAccumulate_f32(A[I * 32 + X], B[(I + 1) * 32 + X]);
      for (uint32_t Row = 0; Row < 32; ++Row) {
        float Sum = getAccumHorizSlice_f32(Tile, Row);
        Sum = Sum < Min ? Min : Sum;
        Sum = Sum > Max ? Max : Sum;
        if (Top + Row < M && Column + X < N)
          Out[(Top + Row) * Stride + Column + X] = Sum;
      }
    }
}

/// Everything is unsigned, so any index could wrap round.
MATRIX_KERNEL static void narrow(unsigned M, unsigned N, unsigned K,
                                 const float *Left, const float *Right,
                                 float *Out, unsigned Stride, float Min,
                                 float Max) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  unsigned X = ripple_id(Tile, 0);
  for (unsigned Top = 0; Top < M; Top += 32)
    for (unsigned Column = 0; Column < N; Column += 32) {
      const float *A = Left + Top * K, *B = Right + Column * (K + 1);
      zeroAccumulator_f32(Tile);
      outerProductAccumulate_f32(1, B[X]);
      for (unsigned I = 0; I < K; ++I)
        outerProductAccumulate_f32(A[I * 32 + X], B[32 + I * 32 + X]);
      unsigned Rows = Top + 32 <= M ? 32 : M - Top;
      for (unsigned Row = 0; Row < Rows; ++Row)
        if (Column + X < N)
          Out[(Top + Row) * Stride + Column + X] =
              std::fmin(std::fmax(getAccumHorizSlice_f32(Tile, Row), Min), Max);
    }
}

void gemmUnsigned(size_t M, size_t N, size_t K, const float *Left,
                  const float *Right, float *Out, size_t Stride, float Min,
                  float Max) {
  narrow(M, N, K, Left, Right, Out, Stride, Min, Max);
}

/// Depth in steps of four, a test of both limits, and a clamp of integers.
MATRIX_KERNEL void gemmInt8Stepping(size_t M, size_t N, size_t K,
                                    const int8_t *Left, const int8_t *Right,
                                    int8_t *Out, size_t Stride, int32_t Min,
                                    int32_t Max, int32_t ZeroPoint) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  ripple_block_t Bytes = ripple_set_block_shape(0, 128);
  size_t X = ripple_id(Tile, 0), V = ripple_id(Bytes, 0);
  size_t Depth = (K + 3) & ~size_t{3};
  for (size_t Top = 0; Top < M; Top += 32)
    for (size_t Column = 0; Column < N; Column += 32) {
      const int8_t *A = Left + Top * Depth, *B = Right + Column * (Depth + 8);
      zeroAccumulator_i32(Tile);
      addHorizToAccumulator_i32(reinterpret_cast<const int32_t *>(B)[X]);
      B += 128;
      for (size_t I = 0; I < Depth; I += 4)
        outerProductAccumulate_i8(A[32 * I + V], B[32 * I + V]);
      float Scale = reinterpret_cast<const float *>(B + 32 * Depth)[X];
      for (uint32_t Row = 0; Row < 32 && Top + Row < M; ++Row) {
        auto Sum = static_cast<float>(getAccumHorizSlice_i32(Tile, Row));
        int32_t Value =
            static_cast<int32_t>(std::nearbyint(Sum * Scale)) + ZeroPoint;
        if (Column + X < N)
          Out[(Top + Row) * Stride + Column + X] =
              static_cast<int8_t>(std::max(Min, std::min(Value, Max)));
      }
    }
}

/// Unsigned counters, and an annotated loop over the columns.
__arm_locally_streaming static void columns(const float *X, const float *Right,
                                            float *Out, unsigned N, unsigned K,
                                            float Min, float Max) {
  ripple_block_t Block = ripple_set_block_shape(0, 32);
  size_t Lane = ripple_id(Block, 0);
  ripple_parallel(Block, 0);
  for (unsigned Column = 0; Column < N; ++Column) {
    const float *Panel = Right + ripple_parallel_idx(Block, 0) * 32 * (K + 1);
    float Sum = Panel[Lane];
    for (unsigned I = 0; I < K; ++I)
      Sum += X[I] * Panel[(I + 1) * 32 + Lane];
    Out[Column] = std::min(std::max(Sum, Min), Max);
  }
}

void gemvAnnotated(size_t N, size_t K, const float *X, const float *Right,
                   float *Out, float Min, float Max) {
  columns(X, Right, Out, N, K, Min, Max);
}
