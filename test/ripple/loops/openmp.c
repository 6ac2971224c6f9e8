// An OpenMP region may use a block that is declared inside it or outside.
// RUN: %run-everywhere --like-sequential %s --targets=avx2 -g -fopenmp

#include "loops.h"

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
