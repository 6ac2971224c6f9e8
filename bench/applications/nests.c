/// \file
/// Kernels whose inner loop is serial, so that the lanes lie further out.

#include "kernels.h"

#include <float.h>
#include <math.h>

void gemv(const float *X, const float *W, float *Y, int K, int N) {
  for (int Column = 0; Column < N; ++Column) {
    float Sum = 0;
    for (int I = 0; I < K; ++I)
      Sum += X[I] * W[I * N + Column];
    Y[Column] = Sum;
  }
}

void firWithLimiter(const float *In, const float *Taps, size_t NumTaps,
                    float *Out, size_t N) {
  for (size_t I = 0; I + NumTaps <= N; ++I) {
    float Sum = 0;
    for (size_t Tap = 0; Tap < NumTaps; ++Tap)
      Sum += Taps[Tap] * In[I + Tap];
    if (Sum > 1)
      Sum = 1;
    else if (Sum < -1)
      Sum = -1;
    Out[I] = Sum;
  }
}

/// Averages the neighbours that are inside the image and near in value.
void edgePreservingBlur(const float *restrict In, float *restrict Out,
                        int Width, int Height, int Radius, float Range) {
  for (int Y = 0; Y < Height; ++Y)
    for (int X = 0; X < Width; ++X) {
      float Sum = 0;
      int Count = 0;
      for (int V = Y - Radius; V <= Y + Radius; ++V)
        for (int U = X - Radius; U <= X + Radius; ++U) {
          if (U < 0 || U >= Width || V < 0 || V >= Height)
            continue;
          if (fabsf(In[V * Width + U] - In[Y * Width + X]) < Range) {
            Sum += In[V * Width + U];
            ++Count;
          }
        }
      Out[Y * Width + X] = Sum / Count;
    }
}

/// Lennard-Jones forces between the atoms that are within a cut-off.
void cutOffForces(const Vector *Position, Vector *restrict Force, int N,
                  float CutOff) {
  for (int I = 0; I < N; ++I) {
    Vector Sum = {0, 0, 0};
    for (int J = 0; J < N; ++J) {
      float DX = Position[I].X - Position[J].X;
      float DY = Position[I].Y - Position[J].Y;
      float DZ = Position[I].Z - Position[J].Z;
      float Square = DX * DX + DY * DY + DZ * DZ;
      if (I == J || Square > CutOff * CutOff)
        continue;
      float Inverse = 1 / Square, Sixth = Inverse * Inverse * Inverse;
      float Scale = 48 * Inverse * Sixth * (Sixth - 0.5f);
      Sum.X += Scale * DX;
      Sum.Y += Scale * DY;
      Sum.Z += Scale * DZ;
    }
    Force[I] = Sum;
  }
}

/// Returns how many points changed cluster.
int nearestCentroid(const Vector *Points, int N, const Vector *Centroids, int K,
                    int *Cluster) {
  int Changed = 0;
  for (int I = 0; I < N; ++I) {
    float Least = FLT_MAX;
    int Best = 0;
    for (int C = 0; C < K; ++C) {
      float DX = Points[I].X - Centroids[C].X;
      float DY = Points[I].Y - Centroids[C].Y;
      float DZ = Points[I].Z - Centroids[C].Z;
      float Square = DX * DX + DY * DY + DZ * DZ;
      if (Square < Least) {
        Least = Square;
        Best = C;
      }
    }
    if (Cluster[I] != Best) {
      Cluster[I] = Best;
      ++Changed;
    }
  }
  return Changed;
}

void pointInPolygon(const float *X, const float *Y, int N, const float *CornerX,
                    const float *CornerY, int Corners, bool *Inside) {
  for (int I = 0; I < N; ++I) {
    bool Odd = false;
    for (int A = 0, B = Corners - 1; A < Corners; B = A++) {
      if ((CornerY[A] > Y[I]) == (CornerY[B] > Y[I]))
        continue;
      float Along = (Y[I] - CornerY[A]) / (CornerY[B] - CornerY[A]);
      if (X[I] < CornerX[A] + Along * (CornerX[B] - CornerX[A]))
        Odd = !Odd;
    }
    Inside[I] = Odd;
  }
}

/// The CRC-32 of each record. They start at a fixed pitch and vary in length.
void crcPerRecord(const uint8_t *Records, size_t Pitch, const int *Length,
                  uint32_t *restrict Out, size_t N) {
  for (size_t I = 0; I < N; ++I) {
    uint32_t CRC = ~0U;
    for (int Byte = 0; Byte < Length[I]; ++Byte) {
      CRC ^= Records[I * Pitch + Byte];
      for (int Bit = 0; Bit < 8; ++Bit)
        CRC = CRC & 1 ? (CRC >> 1) ^ 0xedb88320 : CRC >> 1;
    }
    Out[I] = ~CRC;
  }
}

/// A recursive filter per channel, which rises fast and falls slowly.
void envelopePerChannel(const float *restrict In, float *restrict Out,
                        int Frames, int Channels, float Attack, float Release) {
  for (int Channel = 0; Channel < Channels; ++Channel) {
    float Level = 0;
    for (int Frame = 0; Frame < Frames; ++Frame) {
      float Sample = fabsf(In[Frame * Channels + Channel]);
      if (Sample > Level)
        Level += Attack * (Sample - Level);
      else
        Level *= Release;
      Out[Frame * Channels + Channel] = Level;
    }
  }
}

void sparseRows(const int *RowStart, const int *Column, const float *Value,
                const float *X, float *restrict Y, int Rows) {
  for (int Row = 0; Row < Rows; ++Row) {
    float Sum = 0;
    for (int I = RowStart[Row]; I < RowStart[Row + 1]; ++I)
      Sum += Value[I] * X[Column[I]];
    Y[Row] = Sum;
  }
}
