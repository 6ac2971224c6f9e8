// An OpenMP region may use a block that is declared inside it or outside, and a
// loop may have both OpenMP's directive and an annotation.
// RUN: %run-everywhere --like-sequential %s --targets=avx2 -g -fopenmp
// RUN: %run-everywhere --like-sequential %s --targets=sse2 --levels=1 -fopenmp-simd \
// RUN:   -fsanitize=implicit-conversion
// RUN: %run-everywhere --like-sequential %s --targets=sse2 --levels=0 -fopenmp \
// RUN:   -fsanitize=undefined
// RUN: %cxx -x c++ %{avx2} -O2 -fopenmp -Werror -S %s -o - | FileCheck %s

#include "loops.h"

// A semicolon may not come between a directive and its loop.
#ifdef SEQUENTIAL
#define ANNOTATE(...)
#else
#define ANNOTATE(...) ripple_parallel(__VA_ARGS__);
#endif

LOOP(blockOutside) {
  const int Lanes = 4;
  ripple_block_t BS = ripple_set_block_shape(0, Lanes);
#pragma omp parallel for default(none) shared(BS, A, Out, N)
  for (int Y = 0; Y < N / 7; ++Y) {
    int Sum = 0;
    ripple_parallel(BS, 0);
    for (int X = 0; X < 7; ++X) {
      int Own[2] = {1, 2};
      Own[X & 1] = A[7 * Y + X];
      Sum += Own[0];
    }
    Out[Y] = ripple_reduceadd(1, Sum);
  }
  return 0;
}

LOOP(blockInside) {
#pragma omp parallel for schedule(dynamic) num_threads(3)
  for (int Start = 0; Start < N; Start += 20) {
    OVER(16);
    for (int I = Start; I < (Start + 20 < N ? Start + 20 : N); ++I)
      Out[I] += A[I] + B[I];
  }
  return 0;
}

// CHECK-LABEL: {{^_Z.*}}sameLoop{{.*}}omp_outlined:
// CHECK: vpmulld {{.*}}ymm
LOOP(sameLoop) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
#pragma omp parallel for num_threads(3)
  ANNOTATE(BS, 0)
  for (int I = 0; I < N; ++I)
    Out[I] += A[I] * B[I];
  return 0;
}

LOOP(raggedChunks) {
  ripple_block_t BS = ripple_set_block_shape(0, 4, 2);
  size_t I;
  long Sum = 0;
  // Where threads may steal chunks, libomp can lose the last iteration's value.
#pragma omp parallel for schedule(monotonic : dynamic, 11) reduction(+ : Sum)  \
    lastprivate(I)
  ANNOTATE(BS, 0, 1)
  for (I = N + 1; I > 1; I -= 2) {
    int Own[2] = {1, 2};
    Own[A[I - 2] & 1] = B[I - 2];
    Sum += ripple_reduceadd(3, Own[0]);
    if (Own[1] < 0)
      continue;
    Out[I - 2] += Own[1];
  }
  return N ? 1000 * Sum + I : 0;
}

LOOP(withinRegion) {
#pragma omp parallel num_threads(3)
  {
    ripple_block_t BS = ripple_set_block_shape(0, 4, 3);
#pragma omp for schedule(static, 5)
    ANNOTATE(BS, 1)
    for (int Y = 0; Y < N / 7; ++Y) {
      ANNOTATE(BS, 0)
      for (int X = 0; X < 7; ++X)
        Out[7 * Y + X] += A[X] * B[Y];
    }
#pragma omp single
    ANNOTATE(BS, 0)
    for (int I = 0; I < N; ++I)
      Out[I] *= 3;
#pragma omp for simd schedule(guided)
    ANNOTATE(BS, 0, 1)
    for (int *P = Out; P < Out + N; ++P)
      *P += 7;
  }
  return 0;
}
