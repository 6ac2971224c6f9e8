// RUN: %cxx -fopenmp -fsyntax-only -Xclang -verify=parse -DPARSE %s
// RUN: %cxx -fopenmp -c -o %t.o -Xclang -verify -Xclang -verify-ignore-unexpected=note %s

#include <ripple/thread.h>

// clang-format off
#ifdef PARSE
void order(ripple_thd_block_t T, int *Out, int N) {
  ripple_block_t B = ripple_set_block_shape(0, 4);
  ripple_parallel(B, 0); // parse-error {{an OpenMP directive must come before Ripple annotations}}
#pragma omp parallel for
  for (int I = 0; I < N; ++I) Out[I] = 0;

#pragma omp parallel for
  ripple_thd_parallel(T, 1, 0, 0); // parse-error {{OpenMP already shares this loop among threads}}
  for (int I = 0; I < N; ++I) Out[I] = 0;
}
#else
struct Late {
  static int sumPerLane(const int *A, int N) {
    ripple_block_t B = ripple_set_block_shape(0, 4);
    int Sum = 0;
#pragma omp parallel for reduction(+ : Sum) // expected-error + {{combine the lanes with a reduction}}
    ripple_parallel(B, 0);
    for (int I = 0; I < N; ++I) Sum += A[I];
    return Sum;
  }
};
auto *Emitted = Late::sumPerLane;
#endif
