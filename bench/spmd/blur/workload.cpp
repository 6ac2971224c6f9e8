/// \file
/// The mean of each 3x3 square of a grey image, rounded to nearest.

#include "workload.h"

void prepare(Workload &W) {
  int Width = 1000, Height = W.size(64, 16);
  W.call<void(const uint8_t *, int, int, uint8_t *)>(
      W.input<uint8_t>(Width * Height, 0, 255), Width, Height,
      W.output<uint8_t>(Width * Height));
}
