// RUN: %cc %{sse2} -O2 -S %s -o /dev/null -Rpass-missed=ripple -Xclang -verify

#include <ripple.h>

#define LANE_OF(Lanes) ripple_id(ripple_set_block_shape(0, Lanes), 0)

// clang-format off
int noInstruction(const int8_t *A, const int8_t *B) {
  size_t V = LANE_OF(64);
  return ripple_reduceadd(1, A[V] * B[V]); // expected-remark {{the target has no dot-product instruction}}
}

void noDepth(const int8_t (*A)[8], const int8_t (*B)[8], int Count, int *Out) {
  size_t V = LANE_OF(8);
  int Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += A[I][V] * B[I][V]; // expected-remark {{needs four that lie side by side}}
  Out[V] = Sum;
}

void permute(uint8_t *Bytes) {
  size_t V = LANE_OF(16);
  Bytes[V] = ripple_permute(Bytes[V], Bytes[16 + V]); // expected-remark {{moves its lanes one by one}}
}

uint64_t spacedBits(const uint8_t *Text) {
  size_t V = LANE_OF(32);
  return ripple_reduceor(1, (uint64_t)(Text[V] == 0) << 2 * V); // expected-remark {{'ripple_to_bits' is quicker}}
}
