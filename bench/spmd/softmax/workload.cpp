/// \file
/// Softmax over rows of a thousand scores.

#include "workload.h"

void prepare(Workload &W) {
  int Rows = W.size(64, 8), Length = 1000;
  W.call<void(const float *, int, int, float *)>(
      W.input<float>(Rows * Length, -8, 8), Rows, Length,
      W.output<float>(Rows * Length));
  W.Tolerance = 1e-5;
}
