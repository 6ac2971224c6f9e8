// A rewritten loop reads nothing ahead of its checks that the source may not.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere %s --levels=2,3 -ffp-contract=off --targets=avx2,avx512,neon | sort -u | diff %t.wanted -
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off --targets=avx2 %always | sort -u | diff %t.wanted -
// RUN: %cc %{avx2} -O2 -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "Inputs/record.h"

#include <sys/mman.h>

typedef struct {
  uint8_t *Bytes;
  long Length;
} Buffer;

// The pointer to the bound is null until the first store.
KERNEL void linkUp(Buffer **Slots, Buffer *All, Buffer **First) {
  long I = 0;
  do
    Slots[I] = All + I;
  while (++I < (*First)->Length--);
}

KERNEL void twoLevels(Buffer **Own, uint8_t By) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kept in registers
  for (long I = 0; I < (*Own)->Length; ++I)
    (*Own)->Bytes[I] += By;
}

KERNEL void wrappingIndex(float *Out, const float *In, const int *Table,
                          unsigned K, long N) {
  for (long I = 0; I < N; ++I) {
    float X = In[Table[K++]];
    Out[I] = X / (X * X + 1) / (X + 2) / (X + 3);
  }
}

KERNEL void wideCount(float *restrict A, const float *B, unsigned Row,
                      __int128 N) {
  uint16_t K = 0;
  for (__int128 I = 0; I < N && I < 60000; ++I, ++K)
    A[K] += B[K % Row];
}

KERNEL void fromAnywhere(int *Out, const int *Row, int Begin, int End, int W) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} made a nest of a loop
  for (int I = Begin; I < End; ++I)
    Out[I] = Row[I % W] + I / W;
}

// The product is vector code whatever the flag says.
KERNEL void product(float *restrict C, float *restrict D, const float *A,
                    const float *B, long M, long N, int Doubles) {
  for (long I = 0; I < M; ++I) {
    if (Doubles)
      for (long J = 0; J < N; ++J)
        D[I * N + J] *= 2;
    for (long K = 0; K < M; ++K)
      for (long J = 0; J < N; ++J)
        C[I * N + J] += A[I * M + K] * B[K * N + J];
  }
}

// The check must find where an unsigned counter starts to count down.
KERNEL void downwards(int *Rows, int *Sums, const int *restrict In, int N,
                      int M) {
  for (unsigned I = N; I-- > 0;) {
    for (int J = 0; J < M; ++J)
      Rows[J * N + I] = In[I];
    Sums[I] += In[I];
  }
}

// With the bound that they start with, these would never end.
KERNEL void pastOddBound(int *Out, const int *End, const int *restrict In) {
  for (int I = 0; I != *End; I += 2) {
    Out[I] = In[I] + 1;
    Out[I + 1] = In[I + 1] + 1;
  }
}

KERNEL void upToGreatest(unsigned *Out, const unsigned *Last,
                         const unsigned *restrict In) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kept in registers
  for (unsigned I = 0; I <= *Last; ++I)
    Out[I] = In[I] + 1;
}

SCALAR int main(void) {
  enum { Page = 1 << 16 };
  size_t Span = sizeof(int) << 32;
  char *Table = mmap(0, Span + Page, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(!mprotect(Table, Page, PROT_READ));
  CHECK(!mprotect(Table + Span - Page, Page, PROT_READ));
  FOR_EACH_SIZE(N) {
    Buffer **Slots = GUARDED(Buffer *, N + 1), *All = GUARDED(Buffer, N + 1);
    All->Length = N;
    linkUp(Slots, All, Slots);
    RECORD_VALUE(N, All->Length);
    Buffer Own = {ARRAY(uint8_t, N, randomInt(0, 99)), N}, *ToOwn = &Own;
    RECORD(N, twoLevels(&ToOwn, 3));
    RECORD(N, wrappingIndex(FLOATS(N, 0, 0), FLOATS(1, 1, 9), (int *)Table, -9,
                            N));
    RECORD(N, wideCount(FLOATS(N, 0, 9), FLOATS(20, 0, 9), 20, N));
    for (int Begin = -40; Begin <= 5; Begin += 45)
      RECORD(N, fromAnywhere(INTS(N + 45, 0, 0) + 40, INTS(41, 0, 9) + 20,
                             Begin, N, 21));
    for (int Doubles = 0; Doubles < 2; ++Doubles)
      RECORD(N, product(FLOATS(5 * N, 0, 9), FLOATS(5 * N, 0, 9),
                        FLOATS(25, 0, 9), FLOATS(5 * N, 0, 9), 5, N, Doubles));
    int *Rows = INTS(3 * N + 1, 0, 9);
    RECORD(N, downwards(Rows, Rows + N + 1, INTS(N, 0, 99), N, 3));
    int *Ints = INTS(120, 65, 65);
    RECORD(N, pastOddBound(Ints, Ints + 100, INTS(120, 119, 119)));
    unsigned *Words = ARRAY(unsigned, N + 1, -1);
    RECORD(N, upToGreatest(Words, Words + N, ARRAY(unsigned, N + 1, N - 1)));
  }
}
