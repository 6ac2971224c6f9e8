// gcov needs source locations, with or without -g.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{flags} =
// DEFINE: %{counts} = rm -f *.gc* && %cc %{flags} -c %s -o a.o && \
// DEFINE:   %cc --coverage a.o && ./a.out && llvm-cov gcov -t a.gcda | FileCheck %s
// REDEFINE: %{flags} = --coverage
// RUN: %{counts}
// REDEFINE: %{flags} = -O2 -fprofile-arcs -ftest-coverage
// RUN: %{counts}
// REDEFINE: %{flags} = -O2 -g --coverage
// RUN: %{counts}

// Each half works alone.
// RUN: %cc -ftest-coverage -c %s -o notes.o && test -s notes.gcno
// RUN: %cc -fprofile-arcs -c %s -o arcs.o && %cc -fprofile-arcs arcs.o && ./a.out
// RUN: test -s arcs.gcda

#include <ripple.h>

static void twice(int *A, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    // CHECK: {{^ *}}13:{{ *}}[[#@LINE+1]]:
    A[I] *= 2;
}

int main(void) {
  static int Hundred[100];
  twice(Hundred, 100);
  int Sum = 0, Out[8];
  for (int I = 0; I < 5; ++I)
    // CHECK: {{^ *}}5:{{ *}}[[#@LINE+1]]:
    Sum += I;
  size_t Lane = ripple_id(ripple_set_block_shape(0, 8), 0);
  // CHECK: {{^ *}}1:{{ *}}[[#@LINE+1]]:
  Out[Lane] = Sum + Lane;
  return Out[7] != 17;
}
