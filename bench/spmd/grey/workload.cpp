/// \file
/// Packed RGB to grey, with BT.601's weights in 8 bits.

#include "workload.h"

void prepare(Workload &W) {
  int Pixels = W.size(10000, 10000);
  W.call<void(const uint8_t *, int, uint8_t *)>(
      W.input<uint8_t>(3 * Pixels, 0, 255), Pixels, W.output<uint8_t>(Pixels));
}
