// The packing routines write the layouts that the references of the kernels do.
// RUN: %run-everywhere %s -I%root/examples %root/examples/pack.c -Wall -Werror

#include "product.h"
#include "quantized.h"

/// Room that is not zero, as the padding must be.
static void *dirty(size_t Bytes) {
  return memset(GUARDED(char, Bytes), 0x55, Bytes);
}

static void checkFloats(size_t Size, size_t K) {
  Product P = makeProduct(Size, Size, K);
  float *Left = dirty(4 * spanOf(Size, K, 3));
  float *Right = dirty(4 * spanOf(K, Size, 3)), *Biases = dirty(4 * Size);
  for (size_t Line = 0; Line < Size; ++Line) {
    Biases[Line] = *biasAt(&P, Line);
    for (size_t I = 0; I < K; ++I) {
      Left[Line * (K + 3) + I] = *leftAt(&P, Line, I);
      Right[I * (Size + 3) + Line] = *rightAt(&P, I, Line);
    }
  }

  size_t Bytes = 4 * wholePanels(Size) * K;
  float *Packed = dirty(Bytes);
  packLeft(Size, K, Left, K + 3, Packed);
  CHECK(memcmp(Packed, P.Left, Bytes) == 0);

  Bytes += 4 * wholePanels(Size);
  Packed = dirty(Bytes);
  packRight(Size, K, Right, Size + 3, Biases, Packed);
  CHECK(memcmp(Packed, P.Right, Bytes) == 0);
}

static void checkBytes(size_t Size, size_t K) {
  Quantized Q = makeQuantized(Size, Size, K);
  int8_t *Left = dirty(Q.LeftSize), *Right = dirty(Q.RightSize);
  packLeftInt8(Size, K, Q.PlainLeft, K + Q.Gap, Left);
  CHECK(memcmp(Left, Q.Left, Q.LeftSize) == 0);
  packRightInt8(Size, K, Q.PlainRight, Q.Stride, Q.Biases, Q.Scales,
                Q.LeftZeroPoint, Q.Multiplier, Right);
  CHECK(memcmp(Right, Q.Right, Q.RightSize) == 0);
}

int main(void) {
  const size_t Sizes[] = {0, 1, 31, 32, 33}, Depths[] = {0, 1, 6, 8, 35};
  for (int Size = 0; Size < 5; ++Size)
    for (int K = 0; K < 5; ++K) {
      checkFloats(Sizes[Size], Depths[K]);
      checkBytes(Sizes[Size], Depths[K]);
    }
}
