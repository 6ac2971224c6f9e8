// Loops that LLVM's loop vectorizer would miscompile, whether as they are
// written or as we leave them.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere --targets=linux %s --levels=2,3 -ffp-contract=off -fno-pic -no-pie | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off -fno-pic -no-pie -fno-supervectorize --targets=x86 | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off -flto=thin --targets=avx2 | sort -u | diff %t.wanted -
// GNU ld cannot load the plugin.
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off -flto=thin -fuse-ld=bfd --targets=avx2 | sort -u | diff %t.wanted -

// A loop that we have left alone is still LLVM's.
// RUN: %cc %{avx2} -O2 -Rpass=loop-vectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "Inputs/record.h"

#include <stddef.h>

/// The loop over I is ours, where its rows do not overlap.
KERNEL void nestInPlace(float *A, int N) {
  for (int K = 0; K < N; ++K)
    for (int I = 0; I < N; ++I) {
      float S = A[I * N];
      for (int J = 0; J < 200; ++J)
        S = S / 3 + J / 8;
      for (int J = 0; J < N; ++J)
        A[I * N + J] = S / 8 + A[K * N + J] / 2 + A[I * N + K] / 4;
    }
}

KERNEL void rowsUntilSentinel(float *To, const float *From, const int *More,
                              size_t Limit, long N) {
  for (size_t Row = 0; Row < Limit; ++Row) {
    if (!More[Row])
      break;
    // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized loop
    for (long J = 0; J < N; ++J)
      To[Row * N + J] += From[Row * N + J] / 2;
  }
}

KERNEL void foldRow(unsigned *W, const unsigned *B, unsigned Row, unsigned N) {
  for (unsigned I = 0; I < N; ++I)
    W[I % 16] += B[Row * 16 + I];
}

KERNEL void foldByMask(long *W, const long *B, unsigned Start, size_t N) {
  for (size_t I = 0; I < N; ++I)
    W[I & 31] ^= B[(unsigned)(Start + I)];
}

KERNEL void foldBytes(short *W, const short *B, unsigned Start, unsigned N) {
  for (unsigned I = 0; I < N; ++I)
    W[(uint8_t)I] += B[Start + I];
}

/// `W[I % 4]` is what the last iteration stored only until it wraps round.
KERNEL void reuseFirstFour(int *restrict W, const int *B, unsigned Start,
                           size_t N) {
  for (unsigned I = 0; I < N; ++I)
    W[I + 1] = W[I % 4] * 3 + B[Start + I];
}

unsigned char Cells[1024];
static const ptrdiff_t Far = (ptrdiff_t)1 << 47;

KERNEL void farArm(_Bool Always, unsigned char *Out, ptrdiff_t N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized loop
  for (ptrdiff_t I = 0; I < N; ++I) {
    ptrdiff_t Reach = Always || I % 2 == 0 ? 32 : -Far;
    Out[I] = Cells[I + Reach] + Cells[I + 40] + 1;
  }
}

KERNEL void farArmWithPragma(_Bool Always, unsigned char *Out, ptrdiff_t N) {
#pragma clang loop vectorize_width(4) interleave_count(1)
  for (ptrdiff_t I = 0; I < N; ++I) {
    ptrdiff_t Reach = Always || I % 2 == 0 ? 32 : -Far;
    Out[I] = Cells[I + Reach] + Cells[I + 40] + 1;
  }
}

KERNEL void farGuarded(int *Out, const int *In, const int *Use, ptrdiff_t N) {
  for (ptrdiff_t I = 0; I < N; ++I) {
    int Sum = In[I] + 1;
    if (Use[I])
      Sum += In[I - Far];
    Out[I] = Sum;
  }
}

KERNEL int evenElements(const int *A, int Length, int N) {
  int Sum = 0;
  for (long I = 0; I < N; ++I)
    Sum += 2 * I < Length ? A[2 * I] : 1;
  return Sum;
}

KERNEL void lastFields(int *restrict Out, const int (*A)[3], const int *Use,
                       int N) {
  for (int I = 0; I < N; ++I)
    if (Use[I])
      Out[I] = A[I][1] + A[I][2];
}

SCALAR static unsigned char *freshCells(void) {
  for (int I = 0; I < sizeof Cells; ++I)
    Cells[I] = I * 5;
  watch(Cells, sizeof Cells);
  return Cells;
}

SCALAR int main(void) {
  for (int N = 1; N <= 40; ++N)
    RECORD(N, nestInPlace(FLOATS(N * N, 0, 99), N));
  FOR_EACH_SIZE(N) {
    float *Rows = FLOATS(3 * N + 1, 0, 99);
    RECORD(N, rowsUntilSentinel(Rows + 1, Rows, ARRAY(int, 4, I < 3), SIZE_MAX,
                                N));
    RECORD(N,
           foldRow(ARRAY(unsigned, 16, I), ARRAY(unsigned, N + 32, I), 2, N));
    RECORD(N, foldByMask(ARRAY(long, 32, I), ARRAY(long, N + 3, I * I), 3, N));
    RECORD(N, foldBytes(ARRAY(short, 256, I), ARRAY(short, N + 3, I), 3, N));
    RECORD(N, reuseFirstFour(INTS(N + 1, 0, 99), INTS(N + 3, 0, 99), 3, N));
    RECORD_VALUE(N, evenElements(INTS(N, 0, 99), N, 400));
    RECORD(N, lastFields(INTS(400, 0, 0), (void *)INTS(3 * N, 0, 99),
                         ARRAY(int, 400, I < N), 400));
    int *Ints = INTS(N + 1, 0, 99);
    RECORD(N, farGuarded(Ints + 1, Ints, INTS(N, 0, 0), N));
  }
  for (int At = 0; At < 120; ++At) {
    RECORD(At, farArm(1, freshCells() + At, 500));
    RECORD(At, farArmWithPragma(1, freshCells() + At, 500));
  }
}
