/// \file
/// For `%run-everywhere --like-sequential`: a program that prints what each of
/// its loops computes, which must not change when the annotations are removed.

#ifndef LANEWISE_TEST_LOOPS_H
#define LANEWISE_TEST_LOOPS_H

#include "check.h"

#ifdef SEQUENTIAL
typedef void *ripple_block_t;
#define ripple_set_block_shape(...) NULL
#define ripple_parallel(...)
#define ripple_parallel_full(...)
#define ripple_parallel_peel(...)
#define ripple_reduceadd(Dims, X) (X)
#define ripple_reducemin(Dims, X) (X)
#define ripple_reducemax(Dims, X) (X)
#else
#include <ripple.h>
#endif

/// Declares the block BS, and spreads the next loop over it.
#define OVER(Lanes)                                                            \
  ripple_block_t BS = ripple_set_block_shape(0, Lanes);                        \
  ripple_parallel(BS, 0)

typedef long LoopFunction(const int *A, const int *B, int *Out, int N);

static struct {
  const char *Name;
  LoopFunction *Run;
} Loops[100];
static int LoopCount;

/// Begins the definition of a function that main() runs for many N. A and B
/// hold N numbers from -20 to 20, and Out holds N times -1.
#define LOOP(Function)                                                         \
  static LoopFunction Function;                                                \
  __attribute__((constructor)) static void Function##Register(void) {          \
    Loops[LoopCount].Name = #Function;                                         \
    Loops[LoopCount++].Run = Function;                                         \
  }                                                                            \
  KERNEL static long Function(const int *A, const int *B, int *Out, int N)

static void runLoop(int Index, int N, int *const *Arrays) {
  int *A = Arrays[0], *B = Arrays[1], *Out = Arrays[2];
  for (int I = 0; I < N; ++I) {
    A[I] = randomInt(-20, 20);
    B[I] = randomInt(-20, 20);
    Out[I] = -1;
  }
  printf("%s N=%d", Loops[Index].Name, N);
  fflush(stdout);
  printf(" returns %ld:", Loops[Index].Run(A, B, Out, N));
  for (int I = 0; I < N; ++I)
    printf(" %d", Out[I]);
  putchar('\n');
}

int main(void) {
  static const int Sizes[] = {0, 1, 3, 15, 16, 17, 32, 45, 67, 100};
  for (int Size = 0; Size < 10; ++Size)
    for (int AtFront = 0; AtFront < 2; ++AtFront) {
      int *Arrays[3];
      for (int I = 0; I < 3; ++I)
        Arrays[I] = (int *)mapGuarded(sizeof(int) * Sizes[Size], AtFront);
      for (int Index = 0; Index < LoopCount; ++Index)
        runLoop(Index, Sizes[Size], Arrays);
    }
  return 0;
}

#endif
