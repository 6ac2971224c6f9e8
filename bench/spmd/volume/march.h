#pragma once

#include <algorithm>
#include <cmath>

inline float mix(float A, float B, float T) { return A + T * (B - A); }

/// Interpolates a cube of Side^3 samples.
inline float densityAt(const float *Grid, int Side, float X, float Y, float Z) {
  int CellX = X, CellY = Y, CellZ = Z;
  auto AlongX = [&](int At) { return mix(Grid[At], Grid[At + 1], X - CellX); };
  auto AlongY = [&](int At) {
    return mix(AlongX(At), AlongX(At + Side), Y - CellY);
  };
  int At = (CellZ * Side + CellY) * Side + CellX;
  return mix(AlongY(At), AlongY(At + Side * Side), Z - CellZ);
}

/// The light along a ray that enters the middle of the front face.
inline float march(const float *Grid, int Side, float SlopeX, float SlopeY) {
  float Middle = 0.5f * (Side - 1),
        Step = 0.5f / std::sqrt(1 + SlopeX * SlopeX + SlopeY * SlopeY);
  float Widest = std::max(std::abs(SlopeX), std::abs(SlopeY));
  float End = std::min(2 * Middle, Middle / Widest) - 0.01f;
  float Light = 0, Clear = 1;
  for (float Z = 0; Z < End && Clear > 0.01f; Z += Step) {
    float Density =
        densityAt(Grid, Side, Middle + Z * SlopeX, Middle + Z * SlopeY, Z);
    if (Density > 0) {
      float Passed = std::exp(-Density);
      Light += Clear * (1 - Passed) * Z;
      Clear *= Passed;
    }
  }
  return Light;
}
