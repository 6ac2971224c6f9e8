// Calls between a version for longer registers and other code work, though the
// length decides how a vector is passed.
// RUN: %run-everywhere %s --targets=rvv --levels=2,3
// RUN: %run-everywhere %s --targets=rvv --levels=3 -flto
// RUN: %cc %{rvv} -O2 -DHANDLER -S %s -o - | not grep onInterrupt.bits

#include "check.h"
#include <ripple.h>

typedef int Ints __attribute__((vector_size(32)));

Ints Left = {1, 2, 3, 4, 5, 6, 7, 8}, Right = {10, 20, 30, 40, 50, 60, 70, 80};
int Table[1600], Sums[40];
volatile int Side = 40;

static inline void sumColumns(int Count) {
  for (int I = 0; I < Count; ++I) {
    int Sum = 0;
    for (int J = 0; J < Count; ++J)
      Sum += Table[J * Count + I];
    Sums[I] = Sum;
  }
}

#ifdef HANDLER
// A copy would return from the interrupt, and not to its caller.
__attribute__((interrupt)) void onInterrupt(void) { sumColumns(Side); }
#endif

__attribute__((noinline)) static int plain(Ints X, Ints Y) {
  sumColumns(Side);
  Ints Products = X * Y;
  return Products[0] + Products[3] + Products[5] + Products[7];
}

__attribute__((noinline)) static int helper(const Ints *X, const Ints *Y) {
  Ints Products = *X * *Y;
  return Products[0] + Products[3] + Products[5] + Products[7];
}

int blend(int X, int Y);

__attribute__((noinline, ripple_vector_candidate)) static Ints
ripple_ew_pure_blend(Ints X, Ints Y) {
  return X * 3 + Y;
}

KERNEL int kernel(int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  Out[V] = blend((int)V, 100 * (int)V);
  Ints X = Left, Y = Right;
  return helper(&X, &Y);
}

int main(void) {
  CHECK_EQ(plain(Left, Right), 1170);
  int *Out = GUARDED(int, 8);
  CHECK_EQ(kernel(Out), 1170);
  CHECK_INTS(Out, 0, 103, 206, 309, 412, 515, 618, 721);
}
