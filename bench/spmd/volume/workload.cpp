/// \file
/// Marches rays through clouds, with clear air between them.

#include "workload.h"

#include <cmath>

void prepare(Workload &W) {
  int Side = W.size(60, 30), Width = 256, Height = W.size(16, 3);
  float *Grid = W.allocate<float>(Side * Side * Side);
  for (int I = 0; I < Side * Side * Side; ++I) {
    auto Wave = [&](int Cell) { return std::sin(9.0f * (Cell % Side) / Side); };
    float Cloud = Wave(I) + Wave(I / Side) + Wave(I / Side / Side);
    Grid[I] = std::fmax(0, 0.4f * (Cloud - 0.5f));
  }
  W.call<void(const float *, int, int, int, float *)>(
      Grid, Side, Width, Height, W.output<float>(Width * Height));
  W.Tolerance = 1e-4;
  W.Outliers = 0.002;
}
