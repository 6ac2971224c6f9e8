/// \file
/// Layer normalization of rows of 768 features.

#include "workload.h"

void prepare(Workload &W) {
  int Rows = W.size(64, 8), Length = 768;
  using In = const float *;
  W.call<void(In, In, In, int, int, float *)>(
      W.input<float>(Rows * Length, -2, 4), W.input<float>(Length, 0.5, 1.5),
      W.input<float>(Length, -1, 1), Rows, Length,
      W.output<float>(Rows * Length));
  W.Tolerance = 1e-5;
}
