#include "march.h"

extern "C" void volume(const float *Grid, int Side, int Width, int Height,
                       float *Out) {
  for (int Row = 0; Row < Height; ++Row) {
#pragma omp simd
    for (int I = 0; I < Width; ++I)
      Out[Row * Width + I] = march(Grid, Side, 1.5f * I / Width - 0.75f,
                                   1.5f * Row / Height - 0.75f);
  }
}
