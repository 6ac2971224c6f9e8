/// \file
/// The prices of American put options, each from a tree of 64 steps.

#include "workload.h"

void prepare(Workload &W) {
  int Count = W.size(1024, 64);
  auto Input = [&](double Low, double High) {
    return W.input<float>(Count, Low, High);
  };
  using In = const float *;
  W.call<void(In, In, In, In, In, int, float *)>(
      Input(50, 150), Input(50, 150), Input(0.25, 3), Input(0.01, 0.06),
      Input(0.1, 0.6), Count, W.output<float>(Count));
  W.Tolerance = 1e-4;
}
