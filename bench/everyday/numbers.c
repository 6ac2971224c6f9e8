/// \file
/// Integer idioms, extremes, and addresses that need a check.

#include "kernels.h"

#include <float.h>

void boundsInMemory(const int *X, int N, int *Low, int *High) {
  for (int I = 0; I < N; ++I) {
    if (X[I] < *Low)
      *Low = X[I];
    *High = X[I] > *High ? X[I] : *High;
  }
}

void divideInts(int *Out, const int *X, int Divisor, int N) {
  for (int I = 0; I < N; ++I)
    Out[I] = X[I] / Divisor;
}

void divideBytes(uint8_t *Out, const uint8_t *X, uint8_t Divisor, int N) {
  for (int I = 0; I < N; ++I)
    Out[I] = X[I] / Divisor;
}

void packFlags(uint64_t *restrict Words, const bool *Flags, int Count) {
  for (int W = 0; W < Count; ++W) {
    uint64_t Bits = 0;
    for (int K = 0; K < 64; ++K)
      Bits |= (uint64_t)Flags[64 * W + K] << K;
    Words[W] = Bits;
  }
}

void packAbove(uint8_t *restrict Bytes, const float *X, float Limit,
               int Count) {
  for (int B = 0; B < Count; ++B) {
    unsigned Bits = 0;
    for (int K = 0; K < 8; ++K)
      if (X[8 * B + K] > Limit)
        Bits |= 1U << K;
    Bytes[B] = Bits;
  }
}

uint32_t polynomialHash(const uint8_t *Text, size_t N) {
  uint32_t Hash = 7;
  for (size_t I = 0; I < N; ++I)
    Hash = Hash * 31 + Text[I];
  return Hash;
}

uint32_t fletcher(const uint8_t *Data, int N) {
  uint32_t A = 1, B = 0;
  for (int I = 0; I < N; ++I) {
    A += Data[I];
    B += A;
  }
  return B % 65521 << 16 | A % 65521;
}

uint16_t saturatingSum(const uint8_t *Data, int N) {
  uint16_t Sum = 0;
  for (int I = 0; I < N; ++I)
    Sum = Sum + Data[I] > UINT16_MAX ? UINT16_MAX : Sum + Data[I];
  return Sum;
}

void whiteNoise(float *Out, uint32_t Seed, int N) {
  for (int I = 0; I < N; ++I) {
    Seed = Seed * 1664525 + 1013904223;
    Out[I] = (int)(Seed >> 8) * 0x1p-23f - 1;
  }
}

void histogram(const float *X, const float *Y, int N, int *Bins) {
  for (int I = 0; I < N; ++I) {
    float Share = X[I] * X[I] / (X[I] * X[I] + Y[I] * Y[I] + 1);
    ++Bins[(int)(Share * 255)];
  }
}

float peak(const float *X, int N) {
  float Top = -FLT_MAX;
  for (int I = 0; I < N; ++I)
    if (X[I] > Top)
      Top = X[I];
  return Top;
}

float peakByChoice(const float *X, int N) {
  float Top = -FLT_MAX;
  for (int I = 0; I < N; ++I)
    Top = Top > X[I] ? Top : X[I];
  return Top;
}

void zoom(int N, const float *In, float *Out) {
  for (int J = 0; J < N; ++J) {
    float T = (J % 4) * .25f;
    float A = In[J / 4], B = In[J / 4 + 1], C = In[J / 4 + 2],
          D = In[J / 4 + 3];
    Out[J] =
        B + .5f * T *
                (C - A +
                 T * (2 * A - 5 * B + 4 * C - D + T * (3 * (B - C) + D - A)));
  }
}

void rowPointers(int N, double **Out, double **In, double **W) {
  for (int K = 0; K < 24; ++K)
    for (int I = 0; I < 24; ++I)
      for (int J = 0; J < N; ++J)
        Out[J][I] += W[K][I] * In[J][K];
}

float relax(int N, int W, const float *restrict U, const float *restrict C,
            float *restrict Next) {
  float Error = 0;
  for (int I = 2 * W; I < N - 2 * W; ++I) {
    float D =
        C[I] * (U[I - 1] + U[I + 1]) + C[I + 1] * (U[I - W] + U[I + W]) +
        C[I + 2] * (U[I - W - 1] - U[I - W + 1] - U[I + W - 1] + U[I + W + 1]) +
        C[I + 3] * (U[I - 2] + U[I + 2] + U[I - 2 * W] + U[I + 2 * W]) - U[I];
    Error += D * D;
    Next[I] = U[I] + .8f * D;
  }
  return Error;
}
