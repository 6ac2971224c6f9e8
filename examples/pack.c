/// \file
/// Packs row-major matrices into the layouts of kernels.h. A block of lanes
/// reads a patch along its rows, and writes it in the order of the panel.

#include "kernels.h"
#include <ripple.h>

static size_t transposed(size_t Lane, size_t Lanes) {
  return Lane % 8 * 8 + Lane / 8;
}

void packLeft(size_t M, size_t K, const float *Left, size_t Stride,
              float *Packed) {
  ripple_block_t Patch = ripple_set_block_shape(0, 8, 8);
  size_t X = ripple_id(Patch, 0), Y = ripple_id(Patch, 1);
  for (size_t Top = 0; Top < wholePanels(M); Top += 8) {
    float *To = Packed + Top / 32 * 32 * K + Top % 32;
    for (size_t I = 0; I < K; I += 8) {
      float Value = 0;
      if (Top + Y < M && I + X < K)
        Value = Left[(Top + Y) * Stride + I + X];
      Value = ripple_shuffle(Value, transposed);
      if (I + Y < K)
        To[32 * (I + Y) + X] = Value;
    }
  }
}

void packRight(size_t N, size_t K, const float *Right, size_t Stride,
               const float *Biases, float *Packed) {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 32), 0);
  for (size_t First = 0; First < N; First += 32) {
    float *Panel = Packed + First * (K + 1);
    size_t Column = First + Lane;
    Panel[Lane] = Column < N ? Biases[Column] : 0;
    for (size_t I = 0; I < K; ++I)
      Panel[32 * (I + 1) + Lane] = Column < N ? Right[I * Stride + Column] : 0;
  }
}

/// From 8 rows of 8 groups of four bytes to 8 groups of 8 rows.
static size_t groupsTransposed(size_t Lane, size_t Lanes) {
  return 4 * transposed(Lane / 4, Lanes / 4) + Lane % 4;
}

void packLeftInt8(size_t M, size_t K, const int8_t *Left, size_t Stride,
                  int8_t *Packed) {
  ripple_block_t Patch = ripple_set_block_shape(0, 32, 8);
  size_t X = ripple_id(Patch, 0), Y = ripple_id(Patch, 1);
  size_t Groups = (K + 3) / 4;
  for (size_t Top = 0; Top < wholePanels(M); Top += 8) {
    int8_t *To = Packed + Top / 32 * 128 * Groups + Top % 32 * 4;
    for (size_t I = 0; I < Groups; I += 8) {
      int8_t Value = 0;
      if (Top + Y < M && 4 * I + X < K)
        Value = Left[(Top + Y) * Stride + 4 * I + X];
      Value = ripple_shuffle(Value, groupsTransposed);
      if (I + Y < Groups)
        To[128 * (I + Y) + X] = Value;
    }
  }
}

/// From 4 rows of 32 columns to 32 columns of 4 rows.
static size_t interleaved(size_t Lane, size_t Lanes) {
  return Lane % 4 * 32 + Lane / 4;
}

void packRightInt8(size_t N, size_t K, const int8_t *Right, size_t Stride,
                   const int32_t *Biases, const float *Scales,
                   int32_t LeftZeroPoint, float Multiplier, int8_t *Packed) {
  ripple_block_t Patch = ripple_set_block_shape(0, 32, 4);
  size_t X = ripple_id(Patch, 0), Y = ripple_id(Patch, 1);
  size_t Groups = (K + 3) / 4;
  for (size_t First = 0; First < N; First += 32) {
    int8_t *Panel = Packed + First * 4 * (Groups + 2);
    size_t Column = First + X;
    int32_t Sums = 0;
    for (size_t I = 0; I < Groups; ++I) {
      int8_t Value = 0;
      if (4 * I + Y < K && Column < N)
        Value = Right[(4 * I + Y) * Stride + Column];
      Sums += Value;
      Panel[128 * (I + 1) + 32 * Y + X] = ripple_shuffle(Value, interleaved);
    }
    int32_t Offset = LeftZeroPoint * ripple_reduceadd(0b10, Sums);
    ((int32_t *)Panel)[X] = Column < N ? Biases[Column] - Offset : 0;
    ((float *)(Panel + 128 * (Groups + 1)))[X] =
        Column < N ? Scales[Column] * Multiplier : 0;
  }
}
