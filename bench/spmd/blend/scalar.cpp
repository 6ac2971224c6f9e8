#include <cstdint>

extern "C" void blend(const uint8_t *Top, const uint8_t *Under, int N,
                      uint8_t *Out) {
  for (int I = 0; I < N; ++I) {
    int Alpha = Top[4 * I + 3];
    for (int C = 0; C < 4; ++C) {
      int At = 4 * I + C;
      Out[At] = (Top[At] * Alpha + Under[At] * (255 - Alpha) + 127) / 255;
    }
  }
}
