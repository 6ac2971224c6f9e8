#include "scene.h"
#include <ripple.h>

extern "C" void occlusion(const Sphere *Spheres, int Count, int Rays, int Width,
                          int Height, float *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  for (int Row = 0; Row < Height; ++Row) {
    ripple_parallel(Block, 0);
    for (int I = 0; I < Width; ++I) {
      Vec Ground{8.0f * I / Width, 8.0f * Row / Height, 0};
      int At = Row * Width + I;
      Out[At] = openSky(Ground, At * 2654435761U, Rays, Spheres, Count);
    }
  }
}
