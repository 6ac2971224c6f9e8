// RUN: %run-everywhere --targets=linux %s --levels=2 -Wall -Wextra -Werror -pthread \
// RUN:   -I%root/examples %root/examples/sgemm.c

// RUN: %cc %{avx512} -O2 -S %root/examples/sgemm.c -o - | not grep 'gather\|scatter'
// RUN: %cc %{sme} -O2 -S %root/examples/sgemm.c -Rpass-missed=ripple -o - 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark
// CHECK: fmopa za3.s

#include "sgemm.h"
#include "check.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/// Its last row ends at a guard page, and there are NaNs between its rows.
typedef struct {
  float *At;
  size_t Stride, Size;
} Matrix;

typedef struct {
  size_t M, N, K;
  float Alpha, Beta;
  Matrix A, B, C;
  float *Want;
} Case;

/// Small integers, so that sums are exact. What must not be read is NaN.
static Matrix makeMatrix(size_t Rows, size_t Columns, int IsRead) {
  Matrix Result = {.Stride = Columns + randomInt(0, 3)};
  Result.Size = Rows && Columns ? (Rows - 1) * Result.Stride + Columns : 0;
  Result.At = GUARDED(float, Result.Size);
  for (size_t I = 0; I < Result.Size; ++I)
    Result.At[I] =
        IsRead && I % Result.Stride < Columns ? (float)randomInt(-4, 4) : NAN;
  return Result;
}

static Case makeCase(size_t M, size_t N, size_t K, float Alpha, float Beta) {
  Matrix A = makeMatrix(M, K, Alpha != 0), B = makeMatrix(K, N, Alpha != 0);
  Matrix C = makeMatrix(M, N, Beta != 0);
  float *Want = GUARDED(float, C.Size);
  memcpy(Want, C.At, C.Size * sizeof(float));
  for (size_t Row = 0; Row < M; ++Row)
    for (size_t J = 0; J < N; ++J) {
      int Sum = 0;
      for (size_t I = 0; Alpha != 0 && I < K; ++I)
        Sum += (int)A.At[Row * A.Stride + I] * (int)B.At[I * B.Stride + J];
      float *At = &Want[Row * C.Stride + J];
      *At = Alpha * Sum + (Beta == 0 ? 0 : Beta * *At);
    }
  return (Case){M, N, K, Alpha, Beta, A, B, C, Want};
}

static void *run(void *Data) {
  const Case *T = Data;
  sgemm(T->M, T->N, T->K, T->Alpha, T->A.At, T->A.Stride, T->B.At, T->B.Stride,
        T->Beta, T->C.At, T->C.Stride);
  for (size_t I = 0; I < T->C.Size; ++I)
    if (T->C.At[I] != T->Want[I])
      CHECK_EQ(T->C.At[I], T->Want[I]);
  return NULL;
}

int main(void) {
  const size_t Sizes[] = {0, 1, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33};
  const size_t Depths[] = {0, 1, 3, 4, 5, 17};
  const float Factors[] = {0, 1, -2, 0.5F, 1};
  for (int M = 0; M < 14; ++M)
    for (int N = 0; N < 14; ++N) {
      Case T = makeCase(Sizes[M], Sizes[N], Depths[(M + N) % 6],
                        Factors[randomInt(0, 4)], Factors[randomInt(0, 2)]);
      run(&T);
    }

  // Several blocks, packed, in threads at once.
  Case Large[] = {makeCase(9, 1025, 17, 2, -1), makeCase(33, 35, 513, 1, 0),
                  makeCase(1, 1023, 255, -1, 1), makeCase(2, 1024, 256, 1, 0)};
  pthread_t Threads[4];
  for (int I = 0; I < 4; ++I)
    CHECK(pthread_create(&Threads[I], NULL, run, &Large[I]) == 0);
  for (int I = 0; I < 4; ++I)
    CHECK(pthread_join(Threads[I], NULL) == 0);
}
