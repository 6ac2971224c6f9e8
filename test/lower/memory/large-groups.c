// Very many stores that go lane by lane are made by loops.
// RUN: %run-everywhere --levels=2 --targets=avx2,neon,sme %s
// RUN: %run-everywhere --levels=0 --targets=sse2 %s
// RUN: %cc %{avx2} -O2 -S -emit-llvm %s -o - | FileCheck %s
// CHECK-LABEL: define {{.*}} @reverse(
// CHECK-NOT: extractelement <32 x i8>
// CHECK-LABEL: define {{.*}} @paint(
// CHECK-NOT: extractelement <32 x i8>

#include "check.h"
#include <ripple.h>

enum { Lanes = 64, Fields = 9, Bytes = Lanes * Fields };

#define FIELD(K)                                                               \
  Out[First + Fields * V + K] = In[First + Fields * V + (Fields - 1 - K)] + K

KERNEL void reverse(const uint8_t *In, uint8_t *Out, unsigned First,
                    unsigned Count) {
  unsigned V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  if (V < Count)
    FIELD(0), FIELD(1), FIELD(2), FIELD(3), FIELD(4), FIELD(5), FIELD(6),
        FIELD(7), FIELD(8);
}

/// Each statement sees what the one before it stored, in every lane.
__attribute__((optnone)) static void reference(const uint8_t *In, uint8_t *Out,
                                               unsigned First, unsigned Count) {
  for (unsigned K = 0; K < Fields; ++K) {
    uint8_t Loaded[Lanes];
    for (unsigned V = 0; V < Count; ++V)
      Loaded[V] = In[First + Fields * V + (Fields - 1 - K)];
    for (unsigned V = 0; V < Count; ++V)
      Out[First + Fields * V + K] = Loaded[V] + K;
  }
}

enum { N = 512 };

KERNEL void paint(uint8_t *restrict Pixels, const uint8_t *Grey) {
  size_t V = ripple_id(ripple_set_block_shape(0, N), 0);
  Pixels[4 * V] = Grey[V];
  Pixels[4 * V + 1] = Grey[V] + 1;
  Pixels[4 * V + 2] = Grey[V] + 2;
}

__attribute__((optnone)) static void paintTest(void) {
  uint8_t *Pixels = GUARDED(uint8_t, 4 * N - 1), *Grey = GUARDED(uint8_t, N);
  for (int I = 0; I < N; ++I)
    Grey[I] = randomInt(1, 250);
  paint(Pixels, Grey);
  for (int I = 0; I < 4 * N - 1; ++I)
    CHECK_EQ(Pixels[I], I % 4 == 3 ? 0 : Grey[I / 4] + I % 4);
}

/// Every unsigned index is in it, with room to spare.
static uint8_t *mapWholeRange(void) {
  uint8_t *Data = mmap(NULL, (size_t)2 << 32, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(Data != MAP_FAILED);
  return Data;
}

__attribute__((optnone)) int main(void) {
  paintTest();
  uint8_t *Got = mapWholeRange(), *Want = mapWholeRange();
  for (int Round = 0; Round < 100; ++Round) {
    unsigned First = randomInt(-Bytes, Bytes), Count = randomInt(0, Lanes);
    size_t Distance = randomInt(0, 2 * Bytes);
    for (unsigned I = 0; I < Bytes; ++I)
      Got[First + I] = Want[First + I] = randomBits();
    reverse(Got, Got + Distance, First, Count);
    reference(Want, Want + Distance, First, Count);
    for (unsigned I = 0; I < Bytes; ++I)
      CHECK_EQ(Got[First + I + Distance], Want[First + I + Distance]);
  }
}
