// Cases at the edges of what the loop vectorizer assumes.

// RUN: clang -O0 -ffp-contract=off -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere %s --levels=2 -ffp-contract=off %always --targets=x86,neon | sort -u | diff %t.wanted -
// RUN: %cc %{avx2} -O2 %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "Inputs/record.h"

#include <errno.h>
#include <math.h>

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

/// Other recurrences go on with the running sum, before and after its step.
KERNEL void lagBehindScan(int *restrict Out, const int *A, int N) {
  int Before = -1, After = -2, Sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized {{.*}}a prefix scan
  for (int I = 0; I < N; ++I) {
    Out[I] = Before * 3 + After;
    Before = Sum;
    Sum += A[I];
    After = Sum;
  }
}

/// Either variable alone looks like a prefix sum.
KERNEL void scansThatShareAStep(unsigned *restrict Out, const int *A, int N) {
  unsigned X = 1, Y = 2;
  for (int I = 0; I < N; ++I)
    Out[I] = X = Y = X + Y + A[I];
}

/// Under a condition, the address of errno is looked up in the loop.
KERNEL void readErrno(float *restrict A, int *restrict Errors, int N) {
  errno = 0;
  for (int I = 0; I < N; ++I)
    if (A[I] != 3) {
      A[I] = sqrtf(A[I]) > 2;
      Errors[I] = errno;
    }
}

/// The best element so far may be the one that is overwritten.
KERNEL int overwriteBest(int *A, const int *restrict B) {
  uint8_t Best = 0;
  for (uint8_t I = 1; I < 100; ++I) {
    if (A[I] < A[Best])
      Best = I;
    A[0] = B[I];
  }
  return Best;
}

/// One branch tests both the bound and the element.
KERNEL int searchToEnd(const int A[static 100]) {
  int I = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized {{.*}}an early exit
  while ((A[I] != 7) & (I < 99))
    ++I;
  return I;
}

/// The statements change places, and any of the arrays may be the same.
KERNEL void reorderWithoutRestrict(int *A, int *B, const int *C, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized {{.*}}statements reordered
  for (int I = 1; I < N - 1; ++I) {
    A[I] = B[I - 1] + C[I];
    B[I] = B[I + 1] - C[I];
  }
}

/// The load of `A[I + 1]` is masked, and has to stay ahead of the store.
KERNEL void maskedLoadThenStore(double *restrict A, const double *B,
                                const int *Which, double *restrict Out,
                                double *restrict Other, int N) {
  double Held = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized {{.*}}reordered
  for (int I = 0; I < N; ++I) {
    A[I] = B[I + 2];
    if (Which[I] <= 1) {
      Out[I] = Which[I] > 0 ? A[I + 1] : B[I + 1];
    } else {
      Other[I] = Held;
      Held = B[I];
    }
  }
}

/// The serial part chooses the element of a table.
KERNEL void tableByState(const int *A, const float *Table, float *restrict Out,
                         int N) {
  long State = 0;
  for (int I = 0; I < N; ++I) {
    long Row = A[I] > State ? (A[I] & 4 ? 2 : 5) : (State & 8 ? 1 : 4);
    State = (State ^ Row) * 3 & 63;
    float X = A[I];
    Out[I] = Table[Row] / (X + 1.5F) / (I + 2.5F) / (X - 3.5F) / (X + 9) /
             (X + 7) / (X + 5);
  }
}

/// The copy becomes a call, and what is left of the loop counts down. One step
/// of LLVM's vectors takes its longest run, so they have no counter.
static __attribute__((noinline)) int
copyShortTail(const char *In, char *restrict Out, size_t Length, int End) {
  int To = End - 1;
  for (int Done = 0; Done < (int)Length; --To, ++Done)
    Out[To] = In[Length - Done - 1];
  return To;
}

KERNEL int copyIfShort(const char *In, char *Out, size_t Length, int End) {
  return Length <= 15 ? copyShortTail(In, Out, Length, End) : 0;
}

SCALAR int main(void) {
  RECORD_VALUE(100, overwriteBest(ARRAY(int, 100, I), INTS(100, 200, 300)));
  RECORD_VALUE(100, searchToEnd(ARRAY(int, 100, 0)));
  FOR_EACH_SIZE(N) {
    RECORD(N, resumeAfterSearch(ARRAY(int, N + 5, I == N / 2 + 4 ? 7 : 0),
                                ARRAY(short, N, 0), 3, N));
    RECORD(N, resumeAtPolynomial(ARRAY(int, N + 5, I == N / 2 + 4 ? 7 : 0),
                                 ARRAY(short, N, 0), N));
    int *Shared = ARRAY(int, 2 * N + 9, I - N - 9);
    RECORD(N, searchWithNoLimit(Shared + 9, Shared, SIZE_MAX, N));
    RECORD(N, tableBeforePointer(INTS(N, 0, 99), ARRAY(int8_t, 32, I) + 32, N));
    RECORD(N, maskedLoadThenStore(ARRAY(double, N + 1, I),
                                  ARRAY(double, N + 2, -I), INTS(N, 0, 2),
                                  ARRAY(double, N, 0), ARRAY(double, N, 0), N));
    RECORD(N, tableByState(INTS(N, 0, 99), ARRAY(float, 6, I + 1),
                           ARRAY(float, N, 0), N));
    RECORD_VALUE(N, copyIfShort(ARRAY(char, N, I), ARRAY(char, N, 0), N, N));
    RECORD(N, lagBehindScan(INTS(N, 0, 0), INTS(N, 0, 99), N));
    RECORD(N, scansThatShareAStep(ARRAY(unsigned, N, 0), INTS(N, 0, 99), N));
    RECORD(N, readErrno(ARRAY(float, N, I == 21 ? -1 : I), INTS(N, 0, 0), N));
    RECORD(N, reorderWithoutRestrict(INTS(N, 0, 0), ARRAY(int, N, I),
                                     ARRAY(int, N, I % 5), N));
    Shared = ARRAY(int, N, I);
    RECORD(N, reorderWithoutRestrict(Shared, Shared, ARRAY(int, N, I % 5), N));
  }
}
