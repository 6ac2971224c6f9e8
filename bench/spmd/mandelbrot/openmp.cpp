#include "escape.h"

extern "C" void mandelbrot(float Left, float Top, float StepX, float StepY,
                           int Width, int Height, int Limit, int *Out) {
  for (int Row = 0; Row < Height; ++Row) {
#pragma omp simd
    for (int I = 0; I < Width; ++I)
      Out[Row * Width + I] =
          escapeTime(Left + I * StepX, Top + Row * StepY, Limit);
  }
}
