// A total that only goes down is right when its loop is unrolled.
// RUN: %run-everywhere %s --targets=neon --levels=1,2,3 -mtune=apple-m1
// RUN: %run-everywhere %s --targets=neon --levels=2 -mtune=apple-m1 -fno-vectorize -fno-supervectorize
// RUN: %run-everywhere %s --targets=neon --levels=2 -mtune=apple-m1 -flto

#include "check.h"
#include <ripple.h>

KERNEL int ofTerms(const int *A, int N) {
  int Total = 7;
  for (int I = 0; I < N; ++I)
    Total -= A[I];
  return Total;
}

KERNEL long ofTable(const int *A, int Scale, int N) {
  long Total = 7;
  for (int I = N - 1; I >= 0; --I)
    Total = Total - A[I % 4] * Scale;
  return Total;
}

KERNEL int ofBlocks(const int *A, int Blocks) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  int Total = V;
  for (long I = 0; I < Blocks; ++I)
    Total -= A[4 * I + V];
  return ripple_reduceadd(1, Total);
}

__attribute__((optnone)) int main(void) {
  for (int N = 0; N < 70; ++N) {
    int *A = GUARDED(int, N);
    int All = 0, Table = 0, Whole = 0;
    for (int I = 0; I < N; ++I) {
      All += A[I] = randomInt(1, 99);
      Table += A[I % 4];
      Whole += I < N / 4 * 4 ? A[I] : 0;
    }
    CHECK_EQ(ofTerms(A, N), 7 - All);
    CHECK_EQ(ofTable(A, 3, N), 7 - 3 * Table);
    CHECK_EQ(ofBlocks(A, N / 4), 6 - Whole);
  }
}
