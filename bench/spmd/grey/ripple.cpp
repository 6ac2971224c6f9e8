#include <ripple.h>

extern "C" void grey(const uint8_t *RGB, int N, uint8_t *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, LANES);
  ripple_parallel(Block, 0);
  for (int I = 0; I < N; ++I) {
    int R = RGB[3 * I], G = RGB[3 * I + 1], B = RGB[3 * I + 2];
    Out[I] = (77 * R + 150 * G + 29 * B + 128) >> 8;
  }
}
