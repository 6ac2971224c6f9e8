/// \file
/// One RGBA image over another by its own alpha, rounded to nearest.

#include "workload.h"

void prepare(Workload &W) {
  int Pixels = W.size(3000, 3000);
  W.call<void(const uint8_t *, const uint8_t *, int, uint8_t *)>(
      W.input<uint8_t>(4 * Pixels, 0, 255),
      W.input<uint8_t>(4 * Pixels, 0, 255), Pixels,
      W.output<uint8_t>(4 * Pixels));
}
