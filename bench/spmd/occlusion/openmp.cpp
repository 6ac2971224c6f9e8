#include "scene.h"

extern "C" void occlusion(const Sphere *Spheres, int Count, int Rays, int Width,
                          int Height, float *Out) {
  for (int Row = 0; Row < Height; ++Row) {
#pragma omp simd
    for (int I = 0; I < Width; ++I) {
      Vec Ground{8.0f * I / Width, 8.0f * Row / Height, 0};
      int At = Row * Width + I;
      Out[At] = openSky(Ground, At * 2654435761U, Rays, Spheres, Count);
    }
  }
}
