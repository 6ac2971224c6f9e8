#include <cstdint>

extern "C" void blur(const uint8_t *In, int Width, int Height, uint8_t *Out) {
  for (int Y = 1; Y < Height - 1; ++Y) {
    for (int X = 1; X < Width - 1; ++X) {
      int Sum = 0;
      for (int DY = -1; DY <= 1; ++DY)
        for (int DX = -1; DX <= 1; ++DX)
          Sum += In[(Y + DY) * Width + X + DX];
      Out[Y * Width + X] = (Sum + 4) / 9;
    }
  }
}
