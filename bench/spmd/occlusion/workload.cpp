/// \file
/// Ambient occlusion on the ground under a cloud of spheres.

#include "workload.h"
#include "scene.h"

void prepare(Workload &W) {
  int Count = 32, Width = 128, Height = W.size(16, 2);
  Sphere *Spheres = W.allocate<Sphere>(Count);
  for (int I = 0; I < Count; ++I) {
    const float *R = W.input<float>(4, 0, 1);
    Spheres[I] = {{8 * R[0], 8 * R[1], 1 + 2 * R[2]}, 0.3f + 0.5f * R[3]};
  }
  W.call<void(const Sphere *, int, int, int, int, float *)>(
      Spheres, Count, 16, Width, Height, W.output<float>(Width * Height));
  W.Outliers = 0.005;
}
