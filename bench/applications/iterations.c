/// \file
/// Kernels in which each element iterates for as long as its data requires.

#include "kernels.h"

#include <math.h>

void mandelbrot(float X0, float Y0, float X1, float Y1, int Width, int Height,
                int Limit, int *Out) {
  float DX = (X1 - X0) / Width, DY = (Y1 - Y0) / Height;
  for (int Row = 0; Row < Height; ++Row)
    for (int Column = 0; Column < Width; ++Column) {
      float CRe = X0 + Column * DX, CIm = Y0 + Row * DY;
      float Re = CRe, Im = CIm;
      int Count = 0;
      for (; Count < Limit; ++Count) {
        if (Re * Re + Im * Im > 4)
          break;
        float NewRe = Re * Re - Im * Im, NewIm = 2 * Re * Im;
        Re = CRe + NewRe;
        Im = CIm + NewIm;
      }
      Out[Row * Width + Column] = Count;
    }
}

void burningShip(int Size, int Limit, uint8_t *Pixels) {
  for (int Row = 0; Row < Size; ++Row)
    for (int Column = 0; Column < Size; ++Column) {
      double CX = -2.2 + 3.4 * Column / Size, CY = -2 + 3.0 * Row / Size;
      double X = 0, Y = 0;
      int Count = 0;
      while (X * X + Y * Y < 4 && Count < Limit) {
        double NewX = X * X - Y * Y + CX;
        Y = fabs(2 * X * Y) + CY;
        X = NewX;
        ++Count;
      }
      *Pixels++ = Count == Limit ? 0 : 255 * Count / Limit;
    }
}

/// To the nearest of a ball, a ring and the floor.
static float distanceToScene(float X, float Y, float Z) {
  float Ball = sqrtf((X + 1) * (X + 1) + Y * Y + (Z - 4) * (Z - 4)) - 1;
  float Radial = sqrtf((X - 1.2f) * (X - 1.2f) + (Z - 4) * (Z - 4)) - 0.8f;
  float Ring = sqrtf(Radial * Radial + (Y + 0.5f) * (Y + 0.5f)) - 0.25f;
  float Nearest = Ball < Ring ? Ball : Ring;
  return Y + 1 < Nearest ? Y + 1 : Nearest;
}

void rayMarch(int Size, float *restrict Depth) {
  for (int Row = 0; Row < Size; ++Row)
    for (int Column = 0; Column < Size; ++Column) {
      float U = 2.0f * Column / Size - 1, V = 1 - 2.0f * Row / Size;
      float Scale = 1 / sqrtf(U * U + V * V + 1);
      float T = 0, Hit = -1;
      for (int Step = 0; Step < 64 && T < 20; ++Step) {
        float D = distanceToScene(T * U * Scale, T * V * Scale, T * Scale);
        if (D < 1e-3f) {
          Hit = T;
          break;
        }
        T += D;
      }
      Depth[Row * Size + Column] = Hit;
    }
}

void newtonCubeRoot(const double *In, double *Out, size_t N) {
  for (size_t I = 0; I < N; ++I) {
    if (In[I] == 0) {
      Out[I] = 0;
      continue;
    }
    double X = In[I] / 3, Step;
    do {
      Step = (X * X * X - In[I]) / (3 * X * X);
      X -= Step;
    } while (fabs(Step) > 1e-12 * fabs(X));
    Out[I] = X;
  }
}

/// The yield at which a five-year bond has its price.
void bisectYield(const float *restrict Price, const float *restrict Coupon,
                 float *restrict Yield, int N) {
  for (int I = 0; I < N; ++I) {
    float Low = 0, High = 1, Middle = 0;
    for (int Step = 0; Step < 30; ++Step) {
      Middle = (Low + High) / 2;
      float Discount = 1 / (1 + Middle), Value = 100;
      for (int Year = 0; Year < 5; ++Year)
        Value = (Value + Coupon[I]) * Discount;
      if (fabsf(Value - Price[I]) < 0.005f)
        break;
      if (Value > Price[I])
        Low = Middle;
      else
        High = Middle;
    }
    Yield[I] = Middle;
  }
}

void collatz(const uint32_t *Start, int *Steps, int N) {
  for (int I = 0; I < N; ++I) {
    int Count = 0;
    for (uint64_t X = Start[I]; X != 1; ++Count)
      X = X % 2 ? 3 * X + 1 : X / 2;
    Steps[I] = Count;
  }
}

void gcd(const int *A, const int *B, int *Out, int N) {
  for (int I = 0; I < N; ++I) {
    int X = A[I], Y = B[I];
    while (Y) {
      int Rest = X % Y;
      X = Y;
      Y = Rest;
    }
    Out[I] = X;
  }
}

static int indexOf(const int *Sorted, int Size, int Key) {
  int Low = 0, High = Size - 1;
  while (Low <= High) {
    int Middle = Low + (High - Low) / 2;
    if (Sorted[Middle] == Key)
      return Middle;
    if (Sorted[Middle] < Key)
      Low = Middle + 1;
    else
      High = Middle - 1;
  }
  return -1;
}

void binarySearch(const int *Sorted, int Size, const int *Keys,
                  int *restrict Found, int N) {
  for (int I = 0; I < N; ++I)
    Found[I] = indexOf(Sorted, Size, Keys[I]);
}

/// Counts the keys that are in a table with linear probing.
int hashProbe(const uint32_t *Table, int Bits, const uint32_t *Keys, int N) {
  int Hits = 0;
  for (int I = 0; I < N; ++I) {
    uint32_t Slot = homeSlot(Keys[I], Bits);
    while (Table[Slot] && Table[Slot] != Keys[I])
      Slot = (Slot + 1) & ((1U << Bits) - 1);
    if (Table[Slot])
      ++Hits;
  }
  return Hits;
}
