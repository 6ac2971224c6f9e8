// Masks as bits, and the rest of what a parser needs.
// RUN: %run-everywhere %s --targets=all,vnni,i8mm -Wall -Werror
// RUN: %cc %{avx2} -mpclmul -O2 -S %s -o - | FileCheck %s

#include "check.h"
#include <ripple.h>

#define LANE_OF(Lanes) ripple_id(ripple_set_block_shape(0, Lanes), 0)

// CHECK-LABEL: {{^}}named:
// CHECK-COUNT-2: vpmovmskb
KERNEL uint64_t named(const uint8_t *Text) {
  return ripple_to_bits(Text[LANE_OF(64)] < 99);
}

// CHECK-LABEL: {{^}}shifted:
// CHECK-COUNT-2: vpmovmskb
KERNEL uint64_t shifted(const uint8_t *Text) {
  size_t V = LANE_OF(64);
  return ripple_reduceor(1, (uint64_t)(Text[V] < 99) << V);
}

// CHECK-LABEL: {{^}}reversed:
// CHECK: vpmovmskb
KERNEL uint32_t reversed(const uint8_t *Text) {
  size_t V = LANE_OF(32);
  return ripple_reduceadd(1, Text[V] < 99 ? 1U << (31 - V) : 0);
}

KERNEL uint64_t ragged(const uint8_t *Text, size_t Count) {
  ripple_block_t Block = ripple_set_block_shape(0, 7, 3);
  size_t V = ripple_id(Block, 0) + 7 * ripple_id(Block, 1);
  uint64_t Bits = 0;
  if (V < Count)
    Bits = ripple_to_bits(Text[V] < 99);
  return Bits;
}

// CHECK-LABEL: {{^}}spread:
// CHECK: vpshufb
// CHECK-NOT: vpsrlv
// CHECK: ret
KERNEL void spread(uint64_t Bits, uint8_t *Bytes) {
  ripple_block_t Block = ripple_set_block_shape(0, 64);
  size_t V = ripple_id(Block, 0);
  Bytes[V] = ripple_from_bits(Block, Bits) | (~Bits >> V & 1) << 4;
}

// CHECK-LABEL: {{^}}carryless:
// CHECK: vpclmul
KERNEL uint64_t carryless(uint64_t X, uint64_t Y) { return ripple_clmul(X, Y); }

KERNEL void carrylessLanes(uint64_t *X, uint64_t Y) {
  X[LANE_OF(3)] = ripple_clmul(X[LANE_OF(3)], Y);
}

// CHECK-LABEL: {{^}}shiftIn:
// CHECK: vpalignr
KERNEL void shiftIn(const uint8_t *Text, int Count, uint8_t *Out) {
  size_t V = LANE_OF(32);
  Out[V] = ripple_shift_in(Text[V], Text[32 + V], 1);
  Out[32 + V] = ripple_shift_in(Text[V], Text[32 + V], Count);
  Out[64 + V] = ripple_shift_in(Text[V], (uint8_t)7, Count);
}

static uint64_t randomWord(void) {
  return (uint64_t)randomBits() << 32 | randomBits();
}

__attribute__((optnone)) int main(void) {
  uint8_t *Text = GUARDED(uint8_t, 64), *Out = GUARDED(uint8_t, 96);
  for (int Run = 0; Run <= 32; ++Run) {
    uint64_t Want = 0;
    for (int I = 0; I < 64; ++I)
      Want |= (uint64_t)((Text[I] = randomBits()) < 99) << I;
    CHECK_EQ(named(Text), Want);
    CHECK_EQ(shifted(Text), Want);
    CHECK_EQ(reversed(Text), __builtin_bitreverse32(Want));
    int Count = Run % 21 + 1;
    CHECK_EQ(ragged(Text + 64 - Count, Count), Want >> (64 - Count));

    spread(Want, Out);
    for (int I = 0; I < 64; ++I)
      CHECK_EQ(Out[I], Want >> I & 1 ? 1 : 16);

    shiftIn(Text, Run, Out);
    CHECK_ARRAY_EQ(Out, Text + 31, 32);
    CHECK_ARRAY_EQ(Out + 32, Text + 32 - Run, 32);
    for (int I = 0; I < 32; ++I)
      CHECK_EQ(Out[64 + I], I < Run ? Text[32 - Run + I] : 7);

    uint64_t Other = randomWord(), Product = 0, Three[] = {1, Want, 0};
    for (int I = 0; I < 64; ++I)
      Product ^= Other >> I & 1 ? Want << I : 0;
    CHECK_EQ(carryless(Want, Other), Product);
    carrylessLanes(Three, Other);
    CHECK(Three[0] == Other && Three[1] == Product && Three[2] == 0);
  }
}
