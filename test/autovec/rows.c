// What is done once for all the rows of a block, and what is left alone.

// RUN: %run-everywhere %s --levels=2 --targets=x86,neon
// RUN: %cc -O2 %{avx2} -S %s -o - | FileCheck %s
// RUN: %cc -O2 %{avx2} -c %s -o %t.o -Rpass=supervectorize -Rpass-analysis=supervectorize \
// RUN:   -fno-caret-diagnostics 2>&1 | FileCheck %s --check-prefix=SAID

#include "check.h"

#include <string.h>

// A local table is known to be whole, so it is not copied.
// CHECK-LABEL: {{^}}palette:
// CHECK-NOT:     {{memcpy|vpextrb}}
// CHECK:         vpshufb {{.*}}ymm
KERNEL void palette(uint8_t *Out, const uint8_t *In, int Width, int Height,
                    const uint8_t *Given) {
  uint8_t Colours[16];
  memcpy(Colours, Given, sizeof Colours);
  for (int Y = 0; Y < Height; ++Y, Out += Width, In += Width)
    for (int X = 0; X < Width; ++X)
      Out[X] = Colours[In[X] & 15];
}

// The two fields of a pair are added as they are loaded.
// CHECK-LABEL: {{^}}halve:
// CHECK:         vpmaddubsw {{.*}}ymm
KERNEL void halve(uint8_t *Out, const uint8_t *In, long Stride, int Width,
                  int Height) {
  for (int Y = 0; Y < Height; ++Y, Out += Stride, In += 2 * Stride)
    for (int X = 0; X < Width; ++X)
      Out[X] = (In[2 * X] + In[2 * X + 1] + In[Stride + 2 * X] +
                In[Stride + 2 * X + 1] + 2) >>
               2;
}

// Any threshold is compared in shorts.
// CHECK-LABEL: {{^}}findEdges:
// CHECK-NOT:     vpcmpgtd
// CHECK:         vpcmpgtw
KERNEL void findEdges(uint8_t *restrict Out, const uint8_t *In, int Limit,
                      int Count) {
  for (int X = 0; X < Count; ++X)
    Out[X] = 2 * In[X] - In[X + 1] > Limit ? In[X] : 7;
}

// CHECK-LABEL: {{^}}predict:
KERNEL void predict(int *Samples, const int16_t *Weights, int Order,
                    int Count) {
  for (int I = Order; I < Count; ++I) {
    int Sum = 0;
    // SAID-NOT: :[[#@LINE+2]]:{{.*}} version for short rows
    // SAID: :[[#@LINE+1]]:{{.*}} what the loop around it has just stored
    for (long K = 0; K < Order; ++K)
      Sum += Weights[K] * Samples[I - K - 1];
    Samples[I] += Sum >> 4;
  }
}

/// The rows that it reads have one check, which has to cover them all.
KERNEL void smooth(uint8_t *Out, const uint8_t *In, long Stride, int Width,
                   int Height) {
  for (int Y = 0; Y < Height; ++Y, Out += Stride, In += Stride)
    for (int X = 0; X < Width; ++X)
      Out[X] = (In[X - 2 * Stride] + 3 * In[X - Stride] + In[X + 1] +
                3 * In[X + 2 * Stride]) >>
               3;
}

[[clang::optnone]] static void testSmooth(long Stride, int Distance,
                                          int Width) {
  static uint8_t Got[2048], Wanted[2048];
  for (int I = 0; I < 2048; ++I)
    Got[I] = Wanted[I] = randomBits();
  smooth(Got + 1024 + Distance, Got + 1024, Stride, Width, 3);
  for (long At = 1024; At != 1024 + 3 * Stride; At += Stride)
    for (uint8_t *In = Wanted + At; In != Wanted + At + Width; ++In)
      In[Distance] =
          (In[-2 * Stride] + 3 * In[-Stride] + In[1] + 3 * In[2 * Stride]) >> 3;
  CHECK(memcmp(Got, Wanted, sizeof Got) == 0);
}

[[clang::optnone]] int main(void) {
  for (int Distance = -220; Distance <= 220; Distance += 3)
    for (int Width = 8; Width <= 68; Width += 20)
      testSmooth(Distance & 1 ? 80 : -80, Distance, Width);

  static uint8_t In[512], Out[512];
  for (int I = 0; I < 512; ++I)
    In[I] = randomBits();
  palette(Out, In, 37, 3, In);
  for (int I = 0; I < 3 * 37; ++I)
    CHECK_EQ(Out[I], In[In[I] & 15]);
  halve(Out, In, 100, 45, 1);
  for (int I = 0; I < 90; I += 2)
    CHECK_EQ(Out[I / 2],
             (In[I] + In[I + 1] + In[I + 100] + In[I + 101] + 2) >> 2);
  const int Limits[] = {INT32_MIN, -65536, -256,  -255,     0,
                        509,       510,    65536, INT32_MAX};
  In[0] = In[3] = 0, In[1] = In[2] = 255;
  for (int Trial = 0; Trial < 9; ++Trial) {
    findEdges(Out, In, Limits[Trial], 100);
    for (int I = 0; I < 100; ++I)
      CHECK_EQ(Out[I], 2 * In[I] - In[I + 1] > Limits[Trial] ? In[I] : 7);
  }
}
