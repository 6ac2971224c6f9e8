#include <ripple.h>

extern "C" void blur(const uint8_t *In, int Width, int Height, uint8_t *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  for (int Y = 1; Y < Height - 1; ++Y) {
    ripple_parallel(Block, 0);
    for (int X = 1; X < Width - 1; ++X) {
      int Sum = 0;
      for (int DY = -1; DY <= 1; ++DY)
        for (int DX = -1; DX <= 1; ++DX)
          Sum += In[(Y + DY) * Width + X + DX];
      Out[Y * Width + X] = (Sum + 4) / 9;
    }
  }
}
