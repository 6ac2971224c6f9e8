/// \file
/// The acceleration of each body by the gravity of all the others.

#include "workload.h"

void prepare(Workload &W) {
  int Count = W.size(1024, 256);
  auto Input = [&] { return W.input<float>(Count, 0, 1); };
  auto Output = [&] { return W.output<float>(Count); };
  using In = const float *;
  W.call<void(In, In, In, In, int, float *, float *, float *)>(
      Input(), Input(), Input(), Input(), Count, Output(), Output(), Output());
  W.Tolerance = 1e-5;
}
