/// \file
/// The dot products of unsigned 8-bit activations with rows of signed 8-bit
/// weights, exact in 32 bits.

#include "workload.h"

void prepare(Workload &W) {
  int Rows = 8, Length = 4000;
  W.call<void(const uint8_t *, const int8_t *, int, int, int *)>(
      W.input<uint8_t>(Length, 0, 255),
      W.input<int8_t>(Rows * Length, -128, 127), Rows, Length,
      W.output<int>(Rows));
}
