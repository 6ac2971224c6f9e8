// Filters whose weights are known only at run time, on both sides of each limit that
// lets them be summed in shorts.

// RUN: %run-everywhere %s --levels=2 --targets=x86,neon,sve256
// RUN: %cc -O2 %{avx2} -S %s -o - | FileCheck %s
// RUN: %cc -O2 %{neon} -S %s -o - | FileCheck %s --check-prefix=NEON

#include "check.h"

enum { Stride = 96, Size = 9 * Stride };

/// The weights may lie among the results, for all that the compiler knows.
#define FILTER(Name, Pixel, Weight, Taps, Step, Most)                          \
  static inline __attribute__((always_inline)) void Name##Body(                \
      Pixel *Out, const Pixel *In, const Weight *Weights, int Count) {         \
    for (int X = 0; X < Count; ++X) {                                          \
      int Sum = 64;                                                            \
      for (int Tap = 0; Tap < (Taps); ++Tap)                                   \
        Sum += In[X + Tap * (Step)] * Weights[Tap];                            \
      Sum >>= 7;                                                               \
      Out[X] = Sum<0 ? 0 : Sum>(Most) ? (Most) : Sum;                          \
    }                                                                          \
  }                                                                            \
  KERNEL void Name(Pixel *Out, const Pixel *In, const Weight *Weights,         \
                   int Count) {                                                \
    Name##Body(Out, In, Weights, Count);                                       \
  }                                                                            \
  [[clang::optnone]] static void Name##Test(const int *Given) {                \
    static Pixel *End, Got[Stride], Wanted[Stride];                            \
    End = End ? End : GUARDED(Pixel, Size) + Size;                             \
    Weight Weights[Taps];                                                      \
    for (int Tap = 0; Tap < (Taps); ++Tap)                                     \
      Weights[Tap] = (Weight)Given[Tap + (8 - (Taps)) / 2];                    \
    int Count = randomInt(1, Stride);                                          \
    Pixel *In = End - Count - ((Taps) - 1) * (Step);                           \
    for (Pixel *Next = In; Next != End; ++Next)                                \
      *Next = randomInt(0, 7) ? -(randomBits() >> 9 & 1) : randomBits();       \
    Name(Got, In, Weights, Count);                                             \
    Name##Body(Wanted, In, Weights, Count);                                    \
    CHECK_ARRAY_EQ(Got, Wanted, Count);                                        \
  }

// Neighbours are pairs as they lie in memory.
// CHECK-LABEL: {{^}}across:
// CHECK-COUNT-8: vpmaddubsw {{.*}}ymm
// CHECK:         vpackuswb {{.*}}ymm
// NEON-LABEL:  {{^}}across:
// NEON:          mla {{.*}}.8h
FILTER(across, uint8_t, int8_t, 8, 1, 255)

// CHECK-LABEL: {{^}}down:
// CHECK:         vpunpcklbw {{.*}}ymm
// CHECK:         vpmaddubsw {{.*}}ymm
FILTER(down, uint8_t, int16_t, 8, Stride, 255)
FILTER(sixTaps, uint8_t, int, 6, 1, 255)
FILTER(fiveTaps, uint8_t, int16_t, 5, Stride, 255)

// CHECK-LABEL: {{^}}deepAcross:
// CHECK-COUNT-8: vpmaddwd {{.*}}ymm
// CHECK:         vpackusdw {{.*}}ymm
FILTER(deepAcross, uint16_t, int16_t, 8, 1, 1023)
FILTER(signedDown, int16_t, int8_t, 7, Stride, 32767)

int main(void) {
  const int Weights[][8] = {
      {-1, 3, -10, 122, 18, -6, 2, 0}, {-4, 11, -23, 80, 80, -23, 11, -4},
      {0, 0, 0, 128, 0, 0, 0, 0},      {0, 0, 0, 127, 64, 0, 0, 0},
      {0, 0, 0, 127, 65, 0, 0, 0},     {0, 0, 0, 127, 66, 0, 0, 0},
      {0, 0, 64, 63, 0, 0, 0, 0},      {0, 0, 64, 65, 0, 0, 0, 0},
      {0, 0, -32, 9, 9, -32, 0, 0},    {0, 0, -32, 9, 9, -33, 0, 0},
      {0, 0, -128, -128, 0, 0, 0, 0},  {0, 0, 256, -256, 30000, 0, 0, 0}};
  for (int Trial = 0; Trial < 240; ++Trial) {
    const int *Given = Weights[Trial % 12];
    acrossTest(Given);
    downTest(Given);
    sixTapsTest(Given);
    fiveTapsTest(Given);
    deepAcrossTest(Given);
    signedDownTest(Given);
  }
}
