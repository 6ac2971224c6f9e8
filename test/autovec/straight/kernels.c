// The kinds of code that codecs have, with no `restrict`. Each is vector code under
// the cost model, and is right for strides of either sign and where blocks overlap.

// RUN: %run-everywhere %s --levels=2,3 --targets=x86,neon,sve256
// RUN: %run-everywhere %s --levels=3 --targets=x86,neon,sve,sve512 %always
// DEFINE: %{remarks} = %cc -O3 -c %s -o %t.o -Rpass=supervectorize -fno-caret-diagnostics
// RUN: %{remarks} %{avx512} 2>&1 | FileCheck %s --check-prefixes=CHECK,MASKS
// RUN: %{remarks} %{avx2} 2>&1 | FileCheck %s
// RUN: %{remarks} %{neon} 2>&1 | FileCheck %s

#include "check.h"

#include <string.h>

typedef int Code(uint8_t *To, long ToStride, const uint8_t *From, long Stride,
                 int Width, int Weight);

#define INLINE static inline __attribute__((always_inline))
#define BLOCK(Name)                                                            \
  INLINE Code Name##Body;                                                      \
  KERNEL int Name(uint8_t *To, long ToStride, const uint8_t *From,             \
                  long Stride, int Width, int Weight) {                        \
    return Name##Body(To, ToStride, From, Stride, Width, Weight);              \
  }                                                                            \
  [[clang::optnone]] static int Name##AsWritten(                               \
      uint8_t *To, long ToStride, const uint8_t *From, long Stride, int Width, \
      int Weight) {                                                            \
    return Name##Body(To, ToStride, From, Stride, Width, Weight);              \
  }                                                                            \
  [[gnu::constructor]] static void Name##Test(void) {                          \
    compare(#Name, Name, Name##AsWritten);                                     \
  }                                                                            \
  INLINE int Name##Body(uint8_t *To, long ToStride, const uint8_t *From,       \
                        long Stride, int Width, int Weight)

[[clang::optnone]] static void compare(const char *Name, Code *Vectorized,
                                       Code *Reference) {
  enum { Size = 4096, Trials = 300 };
  static uint8_t Got[Size], Wanted[Size];
  const int Strides[] = {32, 32, -32, 40, -41, 16, 5, 0};
  const int Distances[] = {0, 0, 1, -1, 8, -32, 1300, -1300, 1300, 1300};
  for (int Trial = 0; Trial < Trials; ++Trial) {
    int Spread = Trial % 2 ? 255 : 6;
    for (int I = 0; I < Size; ++I)
      Got[I] = Wanted[I] = 253 + randomInt(0, Spread);
    int Source = (Size / 2) + Distances[randomInt(0, 9)];
    int Stride = Strides[randomInt(0, 7)];
    int ToStride = Trial % 3 ? Stride : Strides[randomInt(0, 7)];
    int Width = Trial % 4 ? 4 * randomInt(0, 8) : randomInt(0, 35);
    int Weight = randomInt(-140, 140);
    int Result = Vectorized(Got + (Size / 2), ToStride, Got + Source, Stride,
                            Width, Weight);
    if (Result != Reference(Wanted + (Size / 2), ToStride, Wanted + Source,
                            Stride, Width, Weight) ||
        memcmp(Got, Wanted, Size) != 0)
      CHECK_FAIL("%s differs in trial %d", Name, Trial);
  }
}

INLINE uint8_t clip(int X) { return X & ~255 ? ~X >> 31 : X; }

// CHECK-DAG: :[[@LINE+4]]:{{.*}} packed straight-line code{{.*}} (a check for overlap)
BLOCK(weighted) {
  for (int Y = 0; Y < 8; ++Y, To += ToStride, From += Stride)
    for (int X = 0; X < 8; ++X)
      To[X] = clip(((From[X] * Weight) + (To[X] * (64 - Weight)) + 32) >> 6);
  return 0;
}

// CHECK-DAG: :[[@LINE+4]]:{{.*}} packed straight-line code
BLOCK(sixTaps) {
  for (int Y = 0; Y < 8; ++Y)
    for (int X = 0; X < 8; ++X) {
      int Inner = From[(Y * Stride) + X] + From[(Y * Stride) + X + 1];
      int Middle = From[(Y * Stride) + X - 1] + From[(Y * Stride) + X + 2];
      int Outer = From[(Y * Stride) + X - 2] + From[(Y * Stride) + X + 3];
      To[(Y * ToStride) + X] =
          clip(((20 * Inner) - (5 * Middle) + Outer + 16) >> 5);
    }
  return 0;
}

// CHECK-DAG: :[[@LINE+5]]:{{.*}} packed straight-line code
BLOCK(variance) {
  unsigned Sum = 0, Squares = 0;
  for (int Y = 0; Y < 8; ++Y, From += Stride)
    for (int X = 0; X < 8; ++X) {
      Sum += From[X];
      Squares += From[X] * From[X];
    }
  return Squares - (Sum * Sum / 64);
}

INLINE void butterflies(int A, int B, int C, int D, int *Out, int Step) {
  Out[0] = (A + D) + (B + C);
  Out[Step] = (2 * (A - D)) + (B - C);
  Out[2 * Step] = (A + D) - (B + C);
  Out[3 * Step] = (A - D) - (2 * (B - C));
}

// CHECK-DAG: :[[@LINE+4]]:{{.*}} packed straight-line code
BLOCK(transform) {
  int First[16], Second[16];
  for (int Y = 0; Y < 4; ++Y, From += Stride)
    butterflies(From[0], From[1], From[2], From[3], First + Y, 4);
  for (int Y = 0; Y < 16; Y += 4)
    butterflies(First[Y], First[Y + 1], First[Y + 2], First[Y + 3], Second + Y,
                1);
  for (int I = 0; I < 16; ++I)
    To[(I / 4 * ToStride) + (I % 4)] = Second[I] >> 2;
  return 0;
}

// CHECK-DAG: :[[@LINE+4]]:{{.*}} packed straight-line code
BLOCK(transpose) {
  for (int Y = 0; Y < 8; ++Y)
    for (int X = 0; X < 8; ++X)
      To[(X * ToStride) + Y] = From[(Y * Stride) + X];
  return 0;
}

// CHECK-DAG: :[[@LINE+2]]:{{.*}} packed straight-line code
BLOCK(plane) {
  int Across = From[7] - From[0], Down = From[7 * Stride] - From[0];
  int Start = 16 * From[1];
  for (int Y = 0; Y < 8; ++Y, To += ToStride, Start += Down)
    for (int X = 0, Value = Start; X < 8; ++X, Value += Across)
      To[X] = clip(Value >> 4);
  return 0;
}

// CHECK-DAG: :[[@LINE+5]]:{{.*}} packed straight-line code
BLOCK(digits) {
  static const char Digits[] = "0123456789abcdef";
  for (int Y = 0; Y < 4; ++Y, To += ToStride, From += Stride)
    for (int X = 0; X < 16; ++X)
      To[X] = Digits[From[X] & 15];
  return 0;
}

// MASKS-DAG: :[[@LINE+3]]:{{.*}} packed straight-line code
BLOCK(edge) {
  for (int X = 0; X < 16; ++X, ++To) {
    int P1 = To[-2 * ToStride], P0 = To[-ToStride], Q0 = To[0],
        Q1 = To[ToStride];
    if (abs(P0 - Q0) < Weight && abs(P1 - P0) < Width) {
      int Step = ((4 * (Q0 - P0)) + P1 - Q1 + 4) >> 3;
      To[-ToStride] = clip(P0 + Step);
      To[0] = clip(Q0 - Step);
    }
  }
  return 0;
}

// CHECK-DAG: :[[@LINE+3]]:{{.*}} made a version for short rows
BLOCK(anyWidth) {
  for (int Y = 0; Y < (Weight & 15); ++Y, To += ToStride, From += Stride)
    for (int X = 0; X < Width; ++X)
      To[X] = (To[X] + From[X] + 1) >> 1;
  return 0;
}

// CHECK-DAG: :[[@LINE+4]]:{{.*}} made a version for short rows
BLOCK(distance) {
  int Sum = 0;
  for (int Y = 0; Y < (Weight & 15); ++Y)
    for (int X = 0; X < Width; ++X)
      Sum += abs(To[(Y * ToStride) + X] - From[(Y * Stride) + X]);
  return Sum;
}

int main(void) {}
