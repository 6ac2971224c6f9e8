// Of two addresses to choose from, one may have been freed since it was read.
// RUN: %run-everywhere %s --targets=sse2

#include "check.h"
#include <ripple.h>

KERNEL static void readSurvivor(int *First, const int *Second, int Frees,
                                int *Out) {
  ripple_block_t BS = ripple_set_block_shape(0, 4);
  size_t V = ripple_id(BS, 0);
  int Sum = *First + *Second;
  if (Frees)
    munmap(First, sizeof *First);
  Out[V] = Sum + *(V < (size_t)Frees ? Second : First);
}

int main(void) {
  int *First = GUARDED_FRONT(int, 1), Second = 5, Out[4];
  *First = 2;
  readSurvivor(First, &Second, 0, Out);
  CHECK_INTS(Out, 9, 9, 9, 9);
  readSurvivor(First, &Second, 4, Out);
  CHECK_INTS(Out, 12, 12, 12, 12);
}
