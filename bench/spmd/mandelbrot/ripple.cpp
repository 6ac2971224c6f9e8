#include "escape.h"
#include <ripple.h>

extern "C" void mandelbrot(float Left, float Top, float StepX, float StepY,
                           int Width, int Height, int Limit, int *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  for (int Row = 0; Row < Height; ++Row) {
    ripple_parallel(Block, 0);
    for (int I = 0; I < Width; ++I)
      Out[Row * Width + I] =
          escapeTime(Left + I * StepX, Top + Row * StepY, Limit);
  }
}
