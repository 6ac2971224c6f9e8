// What must not change when a sum of products is regrouped.
// RUN: %run-everywhere %s --targets=avx2,vnni,i8mm --levels=2 -Wall -Werror

#include "check.h"
#include <math.h>
#include <ripple.h>
#include <string.h>

#define LANE_OF(Lanes) ripple_id(ripple_set_block_shape(0, Lanes), 0)

// Two such products do not fit a short.
KERNEL int negative(const int8_t *A) {
  size_t V = LANE_OF(32);
  return ripple_reduceadd(1, ((A[V] & 127) - 128) * A[32 + V]);
}

KERNEL void shortRows(const _Float16 A[4][4], float *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, 4, 4);
  size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  Out[Y] = ripple_reduceadd(1, (float)A[Y][X] * (float)A[Y][X]);
}

KERNEL float roundedTotals(const int8_t (*A)[32], int Count, float Scale,
                           float Large) {
  size_t V = LANE_OF(32);
  float Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += ripple_reduceadd(1, A[I][V] * A[I][V]) * Scale + Large - Large;
  return Sum;
}

KERNEL float roundedLanes(const int8_t (*A)[32], int Count, float Scale,
                          float Large) {
  size_t V = LANE_OF(32);
  float Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += A[I][V] * A[I][V] * Scale + Large - Large;
  return ripple_reduceadd(1, Sum);
}

KERNEL float unusedScale(const int8_t (*A)[32], const float *Terms, int Count,
                         float Scale) {
  size_t V = LANE_OF(32);
  float Sum = 0;
  for (int I = 0; I < Count; ++I) {
    Sum += A[I][V] * A[I][V];
    float Term = Terms[32 * I + V];
    if (Term > 0)
      Sum += Scale * Term;
  }
  return ripple_reduceadd(1, Sum);
}

__attribute__((optnone)) int main(void) {
  int8_t (*Bytes)[32] = memset(GUARDED(int8_t, 64), 0x80, 64);
  CHECK_EQ(negative(*Bytes), 32 * 128 * 128);

  memset(Bytes, 1, 64);
  CHECK_EQ(roundedTotals(Bytes, 2, 0.01F, 0x1.8p23F), 0);
  CHECK_EQ(roundedLanes(Bytes, 2, 0.3F, 0x1.8p23F), 0);
  CHECK_EQ(unusedScale(Bytes, GUARDED(float, 64), 2, INFINITY), 64);

  _Float16 Halves[4][4] = {{1}, {0, 2}, {0, 0, 3}, {0, 0, 0, 4}};
  float Rows[4];
  shortRows(Halves, Rows);
  CHECK_INTS(Rows, 1, 4, 9, 16);
}
