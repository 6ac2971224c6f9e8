// Where `i <= n` on 64 bits might never fail, LLVM counts the loop in 128.

// RUN: clang -O0 -I %root/test/support %s -o %t
// RUN: %t | sort > %t.wanted
// DEFINE: %{run} = %run-everywhere %s --levels=2 --targets=avx2,neon
// RUN: %{run} | sort -u | diff %t.wanted -
// RUN: %{run} -std=gnu99 | sort -u | diff %t.wanted -
// RUN: %{run} -std=gnu99 %always | sort -u | diff %t.wanted -

#include "Inputs/record.h"

KERNEL void twoExits(long *Out, const long *Last, long I, long Most) {
  for (long K = 0; I <= *Last && K < Most; I += 2, ++K)
    Out[K] += 1;
}

KERNEL void heldBound(long *Out, const long *Last, long I) {
  for (; I <= *Last; I += 2)
    Out[I] += 1;
}

KERNEL void quotient(int *restrict Out, const int *A, long I, long Last,
                     int W) {
  for (unsigned K = 0; I <= Last; I += 2, ++K)
    Out[K] = A[K % W] * A[K / W];
}

KERNEL void inner(int *restrict Out, const int *A, long First, long Last) {
  for (int K = 0; K < 3; ++K)
    for (long J = First, X = 0; J <= Last; J += 2, ++X)
      Out[X] += A[K] * A[K * 400 + X];
}

KERNEL void wideCounter(int *Out, __int128 N) {
  for (__int128 I = 0; I < N; ++I)
    Out[I] += 3;
}

#define LONGS(Count) ARRAY(long, Count, randomInt(0, 9))

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    long Last = N - 1;
    RECORD(N, twoExits(LONGS(N), &Last, -N, 100));
    RECORD(N, heldBound(LONGS(N), &Last, 0));
    RECORD(N, quotient(INTS(N, 0, 9), INTS(20, 0, 9), -N, Last, 20));
    RECORD(N, inner(INTS(N, 0, 9), INTS(800 + N, 0, 9), -N, Last));
    RECORD(N, wideCounter(INTS(N, 0, 9), N));
  }
}
