// A sum over a block of short rows is reduced once, after the last row.

// RUN: %cc %{avx2} -O2 -S -emit-llvm %s -o - | FileCheck %s

#include <stdint.h>

// CHECK-LABEL: @squares(
// CHECK:       load <8 x i16>
// CHECK-NOT:   vector.reduce
// CHECK:       load <8 x i8>
// CHECK-NOT:   vector.reduce
// CHECK:       load <4 x i8>
int squares(const uint8_t *Pixels, long Stride, int Width, int Height) {
  int Sum = 0;
  for (int Y = 0; Y < Height; ++Y, Pixels += Stride)
    for (int X = 0; X < Width; ++X)
      Sum += Pixels[X] * Pixels[X];
  return Sum;
}
