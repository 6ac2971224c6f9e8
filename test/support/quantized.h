/// \file
/// Inputs for the 8-bit kernels of examples/kernels.h, and their scalar
/// reference, which reads the matrices as they were before packing.

#ifndef LANEWISE_TEST_QUANTIZED_H
#define LANEWISE_TEST_QUANTIZED_H

#include "check.h"
#include "kernels.h"

#include <math.h>
#include <string.h>

/// Every array ends at a guard page.
typedef struct {
  size_t M, N, K;
  /// The rows of all three matrices are followed by Gap bytes, but for the last.
  size_t Gap;
  int8_t *PlainLeft, *PlainRight;
  int32_t *Biases;
  float *Scales, Multiplier;
  int32_t LeftZeroPoint, ZeroPoint, Min, Max;
  /// Packed.
  int8_t *Left, *Right;
  size_t LeftSize, RightSize;
  int8_t *Out, *Want;
  size_t Stride, OutSize;
} Quantized;

static inline size_t spanOf(size_t Rows, size_t Columns, size_t Gap) {
  return Rows ? Rows * (Columns + Gap) - Gap : 0;
}

static inline int8_t *randomBytes(size_t Count) {
  int8_t *Bytes = GUARDED(int8_t, Count);
  for (size_t I = 0; I < Count; ++I)
    Bytes[I] = randomInt(-128, 127);
  return Bytes;
}

/// Where a panel's groups hold element I of a row or column.
static inline size_t inGroups(size_t Line, size_t I) {
  return I / 4 * 128 + Line % 32 * 4 + I % 4;
}

static inline void packQuantizedPlainly(Quantized *Q) {
  size_t Depth = (Q->K + 3) / 4 * 4;
  Q->LeftSize = wholePanels(Q->M) * Depth;
  Q->RightSize = wholePanels(Q->N) * (Depth + 8);
  Q->Left = GUARDED(int8_t, Q->LeftSize);
  Q->Right = GUARDED(int8_t, Q->RightSize);
  for (size_t Row = 0; Row < Q->M; ++Row)
    for (size_t I = 0; I < Q->K; ++I)
      Q->Left[Row / 32 * 32 * Depth + inGroups(Row, I)] =
          Q->PlainLeft[Row * (Q->K + Q->Gap) + I];
  for (size_t Column = 0; Column < Q->N; ++Column) {
    int8_t *Panel = Q->Right + Column / 32 * 32 * (Depth + 8);
    int32_t Bias = Q->Biases[Column];
    for (size_t I = 0; I < Q->K; ++I) {
      int8_t Value = Q->PlainRight[I * Q->Stride + Column];
      Panel[128 + inGroups(Column, I)] = Value;
      Bias -= Q->LeftZeroPoint * Value;
    }
    ((int32_t *)Panel)[Column % 32] = Bias;
    ((float *)(Panel + 128 + 32 * Depth))[Column % 32] =
        Q->Scales[Column] * Q->Multiplier;
  }
}

/// The kernel's job as plain loops.
__attribute__((noinline)) static void
multiplyQuantizedPlainly(const Quantized *Q, int8_t *Out) {
  for (size_t Row = 0; Row < Q->M; ++Row)
    for (size_t Column = 0; Column < Q->N; ++Column) {
      int32_t Sum = Q->Biases[Column];
      for (size_t I = 0; I < Q->K; ++I)
        Sum += (Q->PlainLeft[Row * (Q->K + Q->Gap) + I] - Q->LeftZeroPoint) *
               Q->PlainRight[I * Q->Stride + Column];
      long Value =
          lrintf(Sum * (Q->Scales[Column] * Q->Multiplier)) + Q->ZeroPoint;
      Out[Row * Q->Stride + Column] =
          Value < Q->Min ? Q->Min : (Value > Q->Max ? Q->Max : Value);
    }
}

static inline void clearQuantized(const Quantized *Q) {
  memset(Q->Out, Q->Max + 1, Q->OutSize);
}

static inline Quantized makeQuantized(size_t M, size_t N, size_t K) {
  Quantized Q = {.M = M,
                 .N = N,
                 .K = K,
                 .Gap = 3,
                 .Multiplier = 0x1p-12F,
                 .LeftZeroPoint = -7,
                 .ZeroPoint = 5,
                 .Min = -120,
                 .Max = 100};
  Q.Stride = N + Q.Gap;
  Q.PlainLeft = randomBytes(spanOf(M, K, Q.Gap));
  Q.PlainRight = randomBytes(spanOf(K, N, Q.Gap));
  Q.Biases = GUARDED(int32_t, N);
  Q.Scales = GUARDED(float, N);
  for (size_t Column = 0; Column < N; ++Column) {
    // At a depth of 0, every other result is a tie.
    Q.Biases[Column] = 2048 * randomInt(-9, 9);
    Q.Scales[Column] = randomInt(1, 40);
  }
  packQuantizedPlainly(&Q);

  Q.OutSize = spanOf(M, N, Q.Gap);
  Q.Out = GUARDED(int8_t, Q.OutSize);
  Q.Want = GUARDED(int8_t, Q.OutSize);
  clearQuantized(&Q);
  memcpy(Q.Want, Q.Out, Q.OutSize);
  multiplyQuantizedPlainly(&Q, Q.Want);
  return Q;
}

/// Checks the result, and erases it for the next kernel.
static inline void checkQuantized(const Quantized *Q) {
  CHECK_ARRAY_EQ(Q->Out, Q->Want, Q->OutSize);
  clearQuantized(Q);
}

/// A call of the example.
#define GEMM_INT8(Q)                                                           \
  gemmInt8((Q).M, (Q).N, (Q).K, (Q).Left, (Q).Right, (Q).Out, (Q).Stride,      \
           (Q).Min, (Q).Max, (Q).ZeroPoint)

#endif
