/// \file
/// The whole Mandelbrot set, to a depth of 256.

#include "workload.h"

void prepare(Workload &W) {
  int Width = W.size(768, 192), Height = W.size(256, 16);
  W.call<void(float, float, float, float, int, int, int, int *)>(
      -2.0f, -1.0f, 3.0f / Width, 2.0f / Height, Width, Height, 256,
      W.output<int>(Width * Height));
  W.Outliers = 0.01;
}
