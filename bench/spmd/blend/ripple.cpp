#include <ripple.h>

extern "C" void blend(const uint8_t *Top, const uint8_t *Under, int N,
                      uint8_t *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  ripple_parallel(Block, 0);
  for (int I = 0; I < N; ++I) {
    int Alpha = Top[4 * I + 3];
    for (int C = 0; C < 4; ++C) {
      int At = 4 * I + C;
      Out[At] = (Top[At] * Alpha + Under[At] * (255 - Alpha) + 127) / 255;
    }
  }
}
