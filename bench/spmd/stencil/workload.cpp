/// \file
/// One step of the wave equation in three dimensions, with 19 points.

#include "workload.h"

void prepare(Workload &W) {
  int Nx = 256, Ny = W.size(30, 12), Nz = W.size(30, 10), Size = Nx * Ny * Nz;
  using In = const float *;
  W.call<void(In, In, In, In, int, int, int, float *)>(
      W.input<float>(Size, -1, 1), W.input<float>(Size, -1, 1),
      W.input<float>(Size, 0.1, 0.2), W.input<float>(4, -1, 1), Nx, Ny, Nz,
      W.output<float>(Size));
  W.Tolerance = 1e-6;
}
