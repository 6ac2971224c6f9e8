/// \file
/// The transformer's arithmetic. It is in a header so that each version of its
/// caller gets a copy for its own CPU.

#ifndef LANEWISE_EXAMPLES_TRANSFORMER_KERNELS_H
#define LANEWISE_EXAMPLES_TRANSFORMER_KERNELS_H

#include "model.h"

#include <math.h>
#include <ripple.h>

static inline void quantise(const float *X, size_t Count, Bytes *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, Group);
  size_t V = ripple_id(Block, 0);
  for (size_t G = 0; G < Count / Group; ++G) {
    float Value = X[G * Group + V];
    float Largest = ripple_reducemax(1, fabsf(Value));
    Out[G].Scale = Largest / 127;
    ((int8_t *)Out[G].Value)[V] =
        (int)rintf(Value * (Largest > 0 ? 127 / Largest : 0));
  }
}

/// RMS norm.
static inline void normalise(const float *X, const float *Gain, Bytes *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, Group);
  float Squares = 0, Normal[Width];
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Width; ++I)
    Squares += X[I] * X[I];
  float Scale = 1 / sqrtf(ripple_reduceadd(1, Squares) / Width + 1e-5F);
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Width; ++I)
    Normal[I] = X[I] * Scale * Gain[I];
  quantise(Normal, Width, Out);
}

/// Adds to one panel of outputs, for \p Rows tokens. Each has \p Groups of
/// inputs, and outputs that are \p Stride after the last one's.
static inline void multiply8(size_t Rows, const Weights8 *W, const Bytes *X,
                             size_t Groups, float *Out, size_t Stride) {
  ripple_block_t Tile = ripple_set_block_shape(0, 4, Panel, Rows);
  size_t K = ripple_id(Tile, 0), Column = ripple_id(Tile, 1),
         Row = ripple_id(Tile, 2);
  float Total = 0;
  for (size_t G = 0; G < Groups; ++G) {
    const Bytes *In = &X[Row * Groups + G];
    int Sum = 0;
    for (size_t I = 0; I < Group / 4; ++I)
      Sum += W[G].Value[I][Column][K] * In->Value[I][K];
    Total += ripple_reduceadd(1, Sum) * (W[G].Scale[Column] * In->Scale);
  }
  Out[Row * Stride + Column] += Total;
}

static inline void multiply4(size_t Rows, const Weights4 *W, const Bytes *X,
                             size_t Groups, float *Out, size_t Stride) {
  ripple_block_t Tile = ripple_set_block_shape(0, 4, Panel, Rows);
  size_t K = ripple_id(Tile, 0), Column = ripple_id(Tile, 1),
         Row = ripple_id(Tile, 2);
  float Total = 0;
  for (size_t G = 0; G < Groups; ++G) {
    const Bytes *In = &X[Row * Groups + G];
    int Sum = 0;
    for (size_t I = 0; I < Group / 8; ++I) {
      int Both = W[G].Value[I][Column][K];
      Sum += ((Both & 15) - 8) * In->Value[I][K] +
             ((Both >> 4) - 8) * In->Value[I + Group / 8][K];
    }
    Total += ripple_reduceadd(1, Sum) * (W[G].Scale[Column] * In->Scale);
  }
  Out[Row * Stride + Column] += Total;
}

/// RoPE, for all the heads of one token.
static inline void turn(const float *X, const float *Turn, float *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, HeadSize / 2), 0);
  for (size_t At = 0; At < Width; At += HeadSize) {
    float Real = X[At + 2 * V], Imaginary = X[At + 2 * V + 1];
    float Cosine = Turn[2 * V], Sine = Turn[2 * V + 1];
    Out[At + 2 * V] = Real * Cosine - Imaginary * Sine;
    Out[At + 2 * V + 1] = Real * Sine + Imaginary * Cosine;
  }
}

/// One head of one token, which sees \p Length tokens that are Width apart.
static inline void attend(const float *Query, const float *Keys,
                          const float *Values, size_t Length, Bytes *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, HeadSize), 0);
  float Weights[MostTokens], Highest = -INFINITY;
  for (size_t T = 0; T < Length; ++T) {
    Weights[T] =
        ripple_reduceadd(1, Query[V] * Keys[T * Width + V]) / sqrtf(HeadSize);
    Highest = fmaxf(Highest, Weights[T]);
  }

  ripple_block_t Tokens = ripple_set_block_shape(0, ripple_native_lanes(float));
  float Sum = 0;
  ripple_parallel(Tokens, 0);
  for (size_t T = 0; T < Length; ++T) {
    Weights[T] = expf(Weights[T] - Highest);
    Sum += Weights[T];
  }

  float Mixed = 0, Result[HeadSize];
  for (size_t T = 0; T < Length; ++T)
    Mixed += Weights[T] * Values[T * Width + V];
  Result[V] = Mixed / ripple_reduceadd(1, Sum);
  quantise(Result, HeadSize, Out);
}

/// SwiGLU.
static inline void gate(const float *X, Bytes *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, Group);
  float Gated[Hidden];
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Hidden; ++I)
    Gated[I] = X[I] / (1 + expf(-X[I])) * X[Hidden + I];
  quantise(Gated, Hidden, Out);
}

#endif
