// Cases at the edges of what the loop vectorizer assumes.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off %always --targets=x86,neon | sort -u | diff %t.wanted -
// RUN: %cc %{avx2} -O2 %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "Inputs/record.h"

/// The second loop's bounds are in terms of the first one's iterations.
KERNEL void resumeAfterSearch(const int *A, short *restrict B, long I, long N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  do
    ++I;
  while (A[I] != 7);
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (; I < N; ++I)
    B[I] += I;
}

KERNEL void resumeAtPolynomial(const int *A, short *restrict B, long N) {
  long I = 2, Sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  do
    Sum += ++I;
  while (A[I] != 7);
  for (long J = 3 * Sum; J < 3 * Sum + N; ++J)
    B[J - 3 * Sum] += J;
}

/// A limit of SIZE_MAX is not one of -1.
KERNEL void searchWithNoLimit(int *Out, const int *In, size_t Limit, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized outer
  for (int I = 0; I < N; ++I) {
    size_t J = 0;
    while (J < Limit && In[J] != I)
      ++J;
    Out[I] = J ? I + 1 : 0;
    Out[I] += I % 2 * 1000 * J;
  }
}

/// The table ends where its pointer points.
KERNEL void tableBeforePointer(int *restrict A, const int8_t *End, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    A[I] = End[A[I] | -32];
}

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    RECORD(N, resumeAfterSearch(ARRAY(int, N + 5, I == N / 2 + 4 ? 7 : 0),
                                ARRAY(short, N, 0), 3, N));
    RECORD(N, resumeAtPolynomial(ARRAY(int, N + 5, I == N / 2 + 4 ? 7 : 0),
                                 ARRAY(short, N, 0), N));
    int *Shared = ARRAY(int, 2 * N + 9, I - N - 9);
    RECORD(N, searchWithNoLimit(Shared + 9, Shared, SIZE_MAX, N));
    RECORD(N, tableBeforePointer(INTS(N, 0, 99), ARRAY(int8_t, 32, I) + 32, N));
  }
}
