/// \file
/// Single loops that branch, carry state or leave early.

#include "kernels.h"

#include <limits.h>

size_t argmin(const float *Values, size_t N) {
  size_t Best = 0;
  for (size_t I = 1; I < N; ++I)
    if (Values[I] < Values[Best])
      Best = I;
  return Best;
}

/// Negative readings mark samples that were lost.
void summarize(const int *Readings, int N, Summary *Out) {
  Summary S = {.Least = INT_MAX, .LastLost = -1};
  for (int I = 0; I < N; ++I) {
    if (Readings[I] < 0) {
      S.LastLost = I;
      continue;
    }
    ++S.Count;
    S.Total += Readings[I];
    if (Readings[I] < S.Least)
      S.Least = Readings[I];
  }
  *Out = S;
}

int selectRows(const float *Price, const int *Quantity, int N, float Low,
               float High, int *Rows) {
  int Count = 0;
  for (int I = 0; I < N; ++I)
    if (Price[I] >= Low && Price[I] < High && Quantity[I] > 0)
      Rows[Count++] = I;
  return Count;
}

/// Spreads a column that is stored without its nulls.
void expandNulls(const bool *Present, const double *restrict Packed,
                 double *restrict Out, size_t N) {
  for (size_t I = 0; I < N; ++I)
    Out[I] = Present[I] ? *Packed++ : 0;
}

size_t firstMismatch(const uint8_t *A, const uint8_t *B, size_t N) {
  size_t I = 0;
  while (I < N && A[I] == B[I])
    ++I;
  return I;
}

/// The first character that JSON must escape, if any.
const char *findEscape(const char *Text, const char *End) {
  for (; Text != End; ++Text)
    if (*Text == '"' || *Text == '\\' || (unsigned char)*Text < ' ')
      return Text;
  return NULL;
}

/// Undoes zigzag and delta coding, which is a prefix sum.
void decodeDeltas(const uint16_t *Codes, int *Out, int N) {
  int Value = 0;
  for (int I = 0; I < N; ++I) {
    if (Codes[I] & 1)
      Value -= (Codes[I] + 1) / 2;
    else
      Value += Codes[I] / 2;
    Out[I] = Value;
  }
}

void hysteresis(const float *Signal, uint8_t *Out, int N, float Low,
                float High) {
  uint8_t State = 0;
  for (int I = 0; I < N; ++I) {
    if (Signal[I] > High)
      State = 1;
    else if (Signal[I] < Low)
      State = 0;
    Out[I] = State;
  }
}

void alphaBlend(const uint32_t *Sprite, uint32_t *Screen, int N) {
  for (int I = 0; I < N; ++I) {
    uint32_t Over = Sprite[I], Alpha = Over >> 24;
    if (Alpha == 0)
      continue;
    if (Alpha == 255) {
      Screen[I] = Over;
      continue;
    }
    uint32_t Blend = 0xff000000;
    for (int Shift = 0; Shift < 24; Shift += 8) {
      uint32_t Top = Over >> Shift & 255, Bottom = Screen[I] >> Shift & 255;
      Blend |= (Top * Alpha + Bottom * (255 - Alpha)) / 255 << Shift;
    }
    Screen[I] = Blend;
  }
}

/// Each animation has an easing curve of its own.
void easeBySwitch(const uint8_t *Curve, const float *Time, float *Out, int N) {
  for (int I = 0; I < N; ++I) {
    float T = Time[I];
    switch (Curve[I]) {
    case 0:
      Out[I] = T;
      break;
    case 1:
      Out[I] = T * T;
      break;
    case 2:
      Out[I] = T * (2 - T);
      break;
    case 3:
      Out[I] = T * T * (3 - 2 * T);
      break;
    case 4:
      Out[I] = T < 0.5f ? 2 * T * T : 1 - 2 * (1 - T) * (1 - T);
      break;
    default:
      break;
    }
  }
}

/// The hue of each colour, from 0 to 6.
void hue(const Vector *Colour, float *restrict Out, int N) {
  for (int I = 0; I < N; ++I) {
    float R = Colour[I].X, G = Colour[I].Y, B = Colour[I].Z;
    float Max = R > G ? (R > B ? R : B) : (G > B ? G : B);
    float Min = R < G ? (R < B ? R : B) : (G < B ? G : B);
    if (Max == Min)
      Out[I] = 0;
    else if (Max == R)
      Out[I] = (G - B) / (Max - Min) + (G < B ? 6 : 0);
    else if (Max == G)
      Out[I] = (B - R) / (Max - Min) + 2;
    else
      Out[I] = (R - G) / (Max - Min) + 4;
  }
}
