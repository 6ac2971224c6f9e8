// Thread blocks work on an OpenMP team of any size. Archer tells
// ThreadSanitizer what OpenMP's own runtime orders.
// RUN: %run-everywhere %s --targets=avx2 -fopenmp
// RUN: %cc -fopenmp -no-integrated-cpp -fsanitize=implicit-conversion %s -o %t && %t
// RUN: %cc -O1 -g -fopenmp -fsanitize=thread %s -o %t
// RUN: env TSAN_OPTIONS=ignore_noninstrumented_modules=1 \
// RUN:   OMP_TOOL_LIBRARIES=/usr/lib/llvm-22/lib/libarcher.so %t
// RUN: not --crash %t outside 2>&1 | FileCheck %s
// CHECK: error: a thread block of size 1 is used by an OpenMP team of 2

#include "check.h"
#include <ripple/thread.h>

static void reverseSquares(ripple_thd_runtime_t *Runtime, int *Squares,
                           int *Out, int N) {
  ripple_thd_block_t Team =
      ripple_thd_set_block_shape(Runtime, 0, 1, RIPPLE_THD_DYNAMIC);
  CHECK_EQ(ripple_thd_id(Team, 0), omp_get_thread_num());
  CHECK_EQ(ripple_thd_get_block_size(Team, 0), omp_get_num_threads());
  ripple_block_t BS = ripple_set_block_shape(0, 16);
  ripple_thd_parallel_dyn(Team, 21, RIPPLE_THD_PAR_DFT, 0);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Squares[I] += I * I;
  ripple_thd_barrier(Team, -1);
  ripple_thd_parallel(Team, 0, RIPPLE_THD_PAR_DFT, 0);
  for (int I = 0; I < N; ++I)
    Out[I] += Squares[N - 1 - I];
}

int main(int Count, char **Arguments) {
  ripple_thd_runtime_t *Runtime = ripple_thd_adopt_openmp();
  if (Count > 1) {
    ripple_thd_block_t Outside = ripple_thd_init(0, Runtime);
#pragma omp parallel num_threads(2)
    ripple_thd_barrier(Outside, 1);
  }
  for (int Round = 0; Round < 8; ++Round) {
    int N = 45 * Round, *Squares = GUARDED(int, N), *Out = GUARDED(int, N);
#pragma omp parallel num_threads(1 + Round % 4)
    reverseSquares(Runtime, Squares, Out, N);
    for (int I = 0; I < N; ++I)
      CHECK_EQ(Out[N - 1 - I], I * I);
  }
  ripple_thd_stop(Runtime);
}
