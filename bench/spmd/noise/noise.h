#pragma once

#include <cmath>

inline int hash(int Key) {
  static const int Shuffled[256] = {
#include "shuffled.inc"
  };
  return Shuffled[Key & 255];
}

/// The height at (X, Y, Z) of a slope towards one of the edges of a cube.
inline float slope(int Key, float X, float Y, float Z) {
  int Edge = hash(Key) & 15;
  float U = Edge < 8 ? X : Y;
  float V = Edge < 4 ? Y : (Edge & 13) == 12 ? X : Z;
  return (Edge & 1 ? -U : U) + (Edge & 2 ? -V : V);
}

inline float ease(float T) { return T * T * T * (T * (T * 6 - 15) + 10); }
inline float mix(float A, float B, float T) { return A + T * (B - A); }

inline float alongZ(int Key, float X, float Y, float Z) {
  return mix(slope(Key, X, Y, Z), slope(Key + 1, X, Y, Z - 1), ease(Z));
}

inline float alongY(int Key, int CellZ, float X, float Y, float Z) {
  return mix(alongZ(hash(Key) + CellZ, X, Y, Z),
             alongZ(hash(Key + 1) + CellZ, X, Y - 1, Z), ease(Y));
}

inline float gradientNoise(float X, float Y, float Z) {
  float FloorX = std::floor(X), FloorY = std::floor(Y), FloorZ = std::floor(Z);
  int CellX = FloorX, CellY = FloorY, CellZ = FloorZ;
  X -= FloorX;
  Y -= FloorY;
  Z -= FloorZ;
  return mix(alongY(hash(CellX) + CellY, CellZ, X, Y, Z),
             alongY(hash(CellX + 1) + CellY, CellZ, X - 1, Y, Z), ease(X));
}

inline float turbulence(float X, float Y, float Z, int Octaves) {
  float Sum = 0, Scale = 1;
  for (int I = 0; I < Octaves; ++I, Scale *= 2)
    Sum +=
        std::abs(gradientNoise(Scale * X, Scale * Y, Scale * Z)) * (1 / Scale);
  return Sum;
}
