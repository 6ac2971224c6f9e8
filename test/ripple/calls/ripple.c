// Calls of functions that have Ripple constructs of their own.
// RUN: %run-everywhere %s --targets=avx2,sme

#include "check.h"
#include <ripple.h>

#ifdef __x86_64__
#define OTHER_TARGET __attribute__((target("cx16,sahf,rdrnd")))
#else
#define OTHER_TARGET __attribute__((target("+aes")))
#endif

static const int A[8] = {3, 0, -2, 7, 0, 0, 5, -1};

int loadSquare(const int *From, ripple_block_t BS) {
  return From[ripple_id(BS, 0)] * From[ripple_id(BS, 0)];
}

__attribute__((noinline)) void addTo(ripple_block_t BS, int *To, int Value) {
  To[ripple_id(BS, 0)] += Value;
}

static int lane(void) { return ripple_id(ripple_set_block_shape(0, 8), 0); }
static ripple_block_t makeBlock(int Lanes) {
  return ripple_set_block_shape(0, Lanes);
}

KERNEL static void blockParameters(void) {
  ripple_block_t BS = makeBlock(8), Half = makeBlock(4);
  int Out[8] = {0};
  addTo(BS, Out, loadSquare(A, BS));
  addTo(Half, Out, 100);
  if (A[lane()] < 0)
    addTo(BS, Out, lane());
  CHECK_INTS(Out, 109, 100, 106, 149, 0, 0, 25, 8);
}

int centre(int X) { return X - ripple_reducemin(1, X); }
OTHER_TARGET static int spread(int X, int Scale) {
  if (Scale == 0)
    return 0;
  return ripple_reducemax(1, X) * Scale - X;
}

KERNEL static void reductionsSeeActiveLanes(void) {
  int Out[8];
  Out[lane()] = centre(A[lane()]);
  CHECK_INTS(Out, 5, 2, 0, 9, 2, 2, 7, 1);
  if (A[lane()] > 0)
    Out[lane()] = centre(A[lane()]);
  else
    Out[lane()] = spread(A[lane()] - 1, 10);
  CHECK_INTS(Out, 0, -9, -7, 4, -9, -9, 2, -8);
  CHECK_EQ(centre(5), 0);
}

static void countDown(ripple_block_t BS, int *Out, int Left) {
  if (Left <= 0)
    return;
  Out[ripple_id(BS, 0)] += Left;
  countDown(BS, Out, Left - 1);
}

static int rounds(int X, int Depth);
static int halveAndCount(int X, int Depth) { return rounds(X / 2, Depth + 1); }
static int rounds(int X, int Depth) {
  return ripple_reduceor(1, X) ? halveAndCount(X, Depth) : Depth;
}

KERNEL static void recursion(void) {
  ripple_block_t BS = makeBlock(8);
  int Out[8] = {0};
  if (lane() != 0)
    countDown(BS, Out, A[lane()]);
  CHECK_INTS(Out, 0, 0, 0, 28, 0, 0, 15, 0);
  CHECK_EQ(rounds(A[lane()], 0), 3);
}

static void fill(ripple_block_t BS, int *Out, int N, int Value) {
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = Value + I;
}

KERNEL static void annotatedLoopInCallee(void) {
  ripple_block_t BS = ripple_set_block_shape(0, 2, 2);
  int *Out = GUARDED(int, 9);
  ripple_parallel(BS, 1);
  for (int Y = 0; Y < 3; ++Y)
    fill(BS, Out + 3 * Y, 3, 10 * Y);
  CHECK_INTS(Out, 0, 1, 2, 10, 11, 12, 20, 21, 22);
}

static int sumOfRow(const int *Row, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 4);
  int Sum = 0;
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Sum += Row[I];
  return ripple_reduceadd(1, Sum);
}

KERNEL static void kernelAsScalarFunction(void) {
  int Out[8] = {0};
  if (A[lane()] > 0)
    Out[lane()] = sumOfRow(A, 7);
  CHECK_INTS(Out, 13, 0, 0, 13, 0, 0, 13, 0);
}

int main(void) {
  blockParameters();
  reductionsSeeActiveLanes();
  recursion();
  annotatedLoopInCallee();
  kernelAsScalarFunction();
}
