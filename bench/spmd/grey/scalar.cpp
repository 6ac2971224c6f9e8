#include <cstdint>

extern "C" void grey(const uint8_t *RGB, int N, uint8_t *Out) {
  for (int I = 0; I < N; ++I) {
    int R = RGB[3 * I], G = RGB[3 * I + 1], B = RGB[3 * I + 2];
    Out[I] = (77 * R + 150 * G + 29 * B + 128) >> 8;
  }
}
