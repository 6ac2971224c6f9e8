// Under -ffast-math, sums may be reordered. The numbers here are small integers,
// so that every order gives the same bits.

// RUN: clang -O0 -I %root/test/support %s -lm -o %t
// RUN: %t | sort > %t.wanted
// RUN: %run-everywhere %s --levels=2 -ffast-math %always --targets=x86,neon,sve256 | sort -u | diff %t.wanted -
// RUN: %cc %{avx2} -O2 -ffast-math %always -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "Inputs/record.h"

#include <math.h>

KERNEL float dotUntilZero(const float *A, const float *B, int N) {
  float Sum = 1;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized {{.*}}a reduction
  for (int I = 0; I < N && A[I] != 0; ++I)
    Sum += A[I] * B[I];
  return Sum;
}

KERNEL double guardedProduct(const double *A, int N) {
  double Product = 3;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized {{.*}}a reduction
  for (int I = 0; I < N; ++I)
    if (A[I] < 3)
      Product *= A[I];
  return Product;
}

KERNEL float guardedRange(const float *A, const float *B, int N) {
  float Least = 500, Most = -500;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int I = 0; I < N; ++I)
    if (A[I] > 5) {
      Least = fminf(Least, B[I]);
      Most = B[I] > Most ? B[I] : Most;
    }
  return Most * 1000 + Least;
}

KERNEL int argmax(const float *A, int N) {
  float Most = 0;
  int At = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized {{.*}}its position
  for (int I = 0; I < N; ++I)
    if (A[I] > Most)
      Most = A[I], At = I;
  return At;
}

KERNEL void totalOfColumns(const float *A, float *Total, int Rows, int N) {
  // CHECK: :[[@LINE+1]]:{{.*}} remark: vectorized
  for (int Column = 0; Column < N; ++Column) {
    float Sum = 0;
    for (int Row = 0; Row < Rows; ++Row)
      Sum += A[Row * N + Column];
    *Total -= Sum * Sum;
  }
}

#define WHOLE(Type, Count, Low, High) ARRAY(Type, Count, randomInt(Low, High))

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    RECORD_VALUE(
        N, dotUntilZero(WHOLE(float, N, 0, 99), WHOLE(float, N, 1, 9), N));
    RECORD_VALUE(N, guardedProduct(WHOLE(double, N, 1, 4), N));
    RECORD_VALUE(
        N, guardedRange(WHOLE(float, N, 1, 9), WHOLE(float, N, 1, 400), N));
    RECORD_VALUE(N, argmax(WHOLE(float, N, 1, 9), N));
    RECORD(N, totalOfColumns(WHOLE(float, 3 * N, 1, 9), WHOLE(float, 1, 1, 9),
                             3, N));
  }
}
