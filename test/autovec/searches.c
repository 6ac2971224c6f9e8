// A search goes straight to the iteration that leaves, wherever in its block
// that is.

// RUN: %run-everywhere %s --levels=2 %always
// RUN: %cc %{avx2} -O2 %always -S -emit-llvm %s -o - | FileCheck %s
// RUN: %run-everywhere %s --levels=2 --targets=x86
// RUN: %cc %{avx2} -O2 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=WARM

#include "check.h"

// CHECK-LABEL: @matchLength(
// CHECK: icmp {{.*}} <32 x i8>
// CHECK-NOT: <8 x i1>
// CHECK: @llvm.cttz.i32
KERNEL int matchLength(const char *A, const char *B, int Limit) {
  int I = 0;
  while (I < Limit && A[I] == B[I])
    ++I;
  return I;
}

// CHECK-LABEL: @findBackwards(
// CHECK: @llvm.cttz
KERNEL long findBackwards(const double *A, long N) {
  for (long I = N - 1; I >= 0; --I)
    if (A[I] < 0)
      return I;
  return -1;
}

/// The lanes before the one that leaves still have to be added.
// CHECK-LABEL: @sumUntilNegative(
// CHECK-NOT: @llvm.cttz
// CHECK: <8 x i32>
// CHECK-NOT: @llvm.cttz
// CHECK-LABEL: @hashUntilZero(
KERNEL int sumUntilNegative(const int *A, int N) {
  int Sum = 0;
  for (int I = 0; I < N; ++I) {
    if (A[I] < 0)
      break;
    Sum += A[I];
  }
  return Sum;
}

/// With its costs weighed, a search runs a few iterations before any vector
/// code, and hands on what it carries.
// WARM-LABEL: @hashUntilZero(
// WARM-NOT: x i32>
// WARM: load i32,
// WARM: load {{.*}} x i32>
KERNEL unsigned hashUntilZero(const int *A, int *restrict Out, int N) {
  unsigned Hash = 5;
  int Before = -1;
  for (int I = 0; I < N && A[I] != 0; ++I) {
    Hash ^= A[I] * 33;
    Out[I] = Before;
    Before = A[I];
  }
  return Hash;
}

static void checkWarmUp(void) {
  enum { N = 60 };
  int *A = GUARDED(int, N);
  for (int Hit = 0; Hit <= N; ++Hit) {
    int Out[N] = {0};
    unsigned Want = 5;
    for (volatile int I = 0; I < N; ++I) {
      A[I] = I == Hit ? 0 : I + 1;
      Want ^= I < Hit ? (I + 1) * 33 : 0;
    }
    CHECK_EQ(hashUntilZero(A, Out, N), Want);
    for (int I = 0; I < N; ++I)
      CHECK_EQ(Out[I], I >= Hit ? 0 : I == 0 ? -1 : I);
  }
}

// CHECK-LABEL: @main(
int main(void) {
  checkWarmUp();
  enum { Most = 140 };
  for (int N = 0; N <= Most; N += N < 5 ? 1 : 27) {
    char *A = GUARDED(char, N);
    char *B = GUARDED(char, N);
    double *Reals = GUARDED_FRONT(double, N);
    int *Ints = GUARDED(int, N);
    // Every element from Hit on would end the search.
    for (int Hit = 0; Hit <= N; ++Hit) {
      for (int I = 0; I < N; ++I) {
        A[I] = 0;
        B[I] = (char)(I >= Hit);
        Ints[I] = I >= Hit ? -1 : 1;
        Reals[N - 1 - I] = Ints[I];
      }
      CHECK_EQ(matchLength(A, B, N), Hit);
      CHECK_EQ(findBackwards(Reals, N), N - 1 - Hit);
      CHECK_EQ(sumUntilNegative(Ints, N), Hit);
    }
  }
}
