/// \file
/// Six octaves of gradient noise, at scattered points in three dimensions.

#include "workload.h"

void prepare(Workload &W) {
  int Count = W.size(4096, 256);
  auto Input = [&] { return W.input<float>(Count, -20, 20); };
  using In = const float *;
  W.call<void(In, In, In, int, int, float *)>(Input(), Input(), Input(), Count,
                                              6, W.output<float>(Count));
  W.Tolerance = 1e-5;
}
