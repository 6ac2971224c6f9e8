/// \file
/// RoPE, and a pass of an FFT, on interleaved pairs. Count is a multiple of 16.

#include "kernels.h"

#include <ripple.h>

typedef struct {
  float Real, Imaginary;
} Pair;

static Pair times(Pair A, Pair B) {
  return (Pair){A.Real * B.Real - A.Imaginary * B.Imaginary,
                A.Real * B.Imaginary + A.Imaginary * B.Real};
}

DEFINE(rope1, float, float, float) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  for (size_t At = 0; At < Count; At += 16) {
    size_t I = 2 * (At + V);
    Out[I] = X[I] * Y[I] - X[I + 1] * Y[I + 1];
    Out[I + 1] = X[I] * Y[I + 1] + X[I + 1] * Y[I];
  }
}

DEFINE(rope2, Pair, Pair, Pair) {
  ripple_block_t Block = ripple_set_block_shape(0, 16);
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Count; ++I)
    Out[I] = times(X[I], Y[I]);
}

DEFINE(rope3, float, float, float) {
  ripple_block_t Block = ripple_set_block_shape(0, 16);
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Count; ++I) {
    float Cosine = Y[2 * I], Sine = Y[2 * I + 1];
    float Real = X[2 * I], Imaginary = X[2 * I + 1];
    Out[2 * I + 1] = Imaginary * Cosine + Real * Sine;
    Out[2 * I] = Cosine * Real - Sine * Imaginary;
  }
}

DEFINE(butterflies1, float, float, float) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  for (size_t At = 0; At < Count / 2; At += 16) {
    size_t I = 2 * (At + V), J = I + Count;
    float Real = X[J] * Y[I] - X[J + 1] * Y[I + 1];
    float Imaginary = X[J] * Y[I + 1] + X[J + 1] * Y[I];
    Out[I] = X[I] + Real;
    Out[I + 1] = X[I + 1] + Imaginary;
    Out[J] = X[I] - Real;
    Out[J + 1] = X[I + 1] - Imaginary;
  }
}

DEFINE(butterflies2, Pair, Pair, Pair) {
  ripple_block_t Block = ripple_set_block_shape(0, 16);
  size_t Half = Count / 2;
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Half; ++I) {
    Pair Even = X[I], Odd = times(X[Half + I], Y[I]);
    Out[I] = (Pair){Even.Real + Odd.Real, Even.Imaginary + Odd.Imaginary};
    Out[Half + I] =
        (Pair){Even.Real - Odd.Real, Even.Imaginary - Odd.Imaginary};
  }
}

DEFINE(butterflies3, Pair, Pair, Pair) {
  ripple_block_t Block = ripple_set_block_shape(0, 16);
  const Pair *Odd = X + Count / 2;
  Pair *Second = Out + Count / 2;
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Count / 2; ++I) {
    float Real = Y[I].Real * Odd[I].Real - Y[I].Imaginary * Odd[I].Imaginary;
    float Imaginary =
        Y[I].Real * Odd[I].Imaginary + Y[I].Imaginary * Odd[I].Real;
    Second[I].Real = X[I].Real - Real;
    Second[I].Imaginary = X[I].Imaginary - Imaginary;
    Out[I].Real = Real + X[I].Real;
    Out[I].Imaginary = Imaginary + X[I].Imaginary;
  }
}
