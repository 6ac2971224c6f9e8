// Pixels of several fields, of which the last is a constant, a copy, or not read.

// RUN: %run-everywhere %s --levels=2 --targets=x86,neon,sve256
// RUN: %cc -O2 %{avx2} -S %s -o - | FileCheck %s

#include "check.h"

// All fields are computed where they lie, and alpha is blended in.
// CHECK-LABEL: {{^}}premultiply:
// CHECK-NOT:     vperm
// CHECK:         vpmullw {{.*}}ymm
// CHECK-NOT:     vperm
// CHECK:         vpblendvb
KERNEL void premultiply(uint8_t *Out, const uint8_t *In, int Count) {
  for (int X = 0; X < 4 * Count; X += 4) {
    int R = In[X], G = In[X + 1], B = In[X + 2], Alpha = In[X + 3];
    Out[X] = R * Alpha >> 8;
    Out[X + 1] = G * Alpha >> 8;
    Out[X + 2] = B * Alpha >> 8;
    Out[X + 3] = Alpha;
  }
}

// CHECK-LABEL: {{^}}darken:
// CHECK:         vpmullw {{.*}}ymm
KERNEL void darken(uint8_t *restrict Out, const uint8_t *In, int Count) {
  for (int X = 0; X < 4 * Count; X += 4) {
    for (int Field = 0; Field < 3; ++Field)
      Out[X + Field] = In[X + Field] * 77 >> 8;
    Out[X + 3] = 255;
  }
}

// The halves of a register are loaded apart, and no lane crosses between them.
// CHECK-LABEL: {{^}}grey:
// CHECK-COUNT-4: vinserti128 $1, {{.*}}(%
// CHECK-NOT:     vperm
// CHECK:         vmovdqu %ymm
KERNEL void grey(uint8_t *Out, const uint8_t *In, int Count) {
  for (int X = 0; X < Count; ++X)
    Out[X] = (66 * In[4 * X] + 129 * In[4 * X + 1] + 25 * In[4 * X + 2]) >> 8;
}

[[clang::optnone]] int main(void) {
  for (int Count = 1; Count < 140; ++Count) {
    uint8_t *Whole = GUARDED(uint8_t, 4 * Count);
    uint8_t *Short = GUARDED(uint8_t, 4 * Count - 1);
    uint8_t *Out[3] = {GUARDED(uint8_t, 4 * Count), GUARDED(uint8_t, 4 * Count),
                       GUARDED(uint8_t, Count)};
    for (int I = 0; I < 4 * Count - 1; ++I)
      Whole[I + 1] = randomBits(), Short[I] = randomBits();
    premultiply(Out[0], Whole, Count);
    darken(Out[1], Short, Count);
    grey(Out[2], Short, Count);
    for (int I = 0; I < 4 * Count; ++I) {
      CHECK_EQ(Out[0][I], I % 4 == 3 ? Whole[I] : Whole[I] * Whole[I | 3] >> 8);
      CHECK_EQ(Out[1][I], I % 4 == 3 ? 255 : Short[I] * 77 >> 8);
      if (I % 4 == 0)
        CHECK_EQ(Out[2][I / 4],
                 (66 * Short[I] + 129 * Short[I + 1] + 25 * Short[I + 2]) >> 8);
    }
  }
}
