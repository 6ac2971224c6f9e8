// The rules for conditions and masks, in code that names its lanes.
// RUN: %run-everywhere %s --targets=sse2,avx512,sve

#include "check.h"
#include <ripple.h>

#define LANES(...)                                                             \
  ripple_block_t BS = ripple_set_block_shape(0, __VA_ARGS__);                  \
  size_t X = ripple_id(BS, 0), Y = ripple_id(BS, 1)

static const int A[8] = {3, 0, -2, 7, 0, 0, 5, -1};
static int Calls;
__attribute__((weak)) int count(int X) { return Calls += X; }

static int sign(ripple_block_t BS) {
  if (A[ripple_id(BS, 0)] < 0)
    return -1;
  if (A[ripple_id(BS, 0)] > 0)
    return 1;
  return 0;
}

KERNEL static void mergesArePerLane(void) {
  LANES(8);
  int Out[8], Flag = 0, Stored = 0;
  if (A[X])
    Flag = 1, Calls = 0;
  Out[X] = Flag;
  CHECK_INTS(Out, 1, 0, 1, 1, 0, 0, 1, 1);
  switch (A[X]) {
  case 0:
    Stored = 4;
    break;
  case 7:
    Stored = 5;
  }
  Out[X] = Stored;
  CHECK_INTS(Out, 0, 4, 0, 5, 4, 4, 0, 0);
  Out[X] = A[X] > 0 ? A[0] : A[3];
  CHECK_INTS(Out, 3, 7, 7, 3, 7, 7, 3, 7);
  Out[X] = (A[X] && A[0]) + 2 * (X < 2 || A[1]);
  CHECK_INTS(Out, 3, 2, 1, 1, 0, 0, 1, 1);
  Out[X] = sign(BS);
  CHECK_INTS(Out, 1, 0, -1, 1, 0, 0, 1, -1);
}

KERNEL static void equalArmsStayScalar(int *Out, int N) {
  LANES(8);
  int Same = N;
  if (A[X])
    Same = N;
  *Out = Same;
}

KERNEL static void remainderAddsNoDimensions(int N) {
  LANES(4);
  int Sums[3] = {0}, *Next = Sums, Blocks = 0, Total = 0, Numbers[8];
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I) {
    *Next++ = ripple_reduceadd(1, A[I]);
    Total += ripple_reducemax(1, A[I]);
    ++Blocks;
    Numbers[I] = ripple_parallel_idx(BS, 0);
  }
  CHECK_INTS(Sums, 8, 5, 0);
  CHECK_INTS(Numbers, 0, 0, 0, 0, 1, 1, 1);
  CHECK_EQ(Next - Sums, 2);
  CHECK_EQ(Blocks, 2);
  CHECK_EQ(Total, 12);
}

KERNEL static void reducedUpdatesStayScalar(size_t N, int Want) {
  LANES(8, 2);
  int Total = 100, Rows = 100, Most = -9, Out[2];
  if (X < N)
    Total += ripple_reduceadd(1, A[X]);
  CHECK_EQ(Total, 100 + Want);
  if (X < N && Y == 1)
    Rows += ripple_reduceadd(1, A[X] * (int)Y);
  Out[Y] = Rows;
  CHECK_INTS(Out, 100, 100 + Want);
  if (X < N) {
    int Here = ripple_reducemax(1, A[X]);
    if (Here > Most)
      Most = Here;
  }
  CHECK_EQ(Most, N ? 7 : -9);
}

KERNEL static void fewerDimensionsThanTheMask(const int *Nowhere) {
  LANES(8, 3);
  int Rows[3] = {0}, Columns[8] = {0};
  static int Once;
  Once = Calls = 0;
  if (A[X] == 3 + 2 * (int)Y && Y != 1) {
    Rows[Y] += 1;
    Columns[X] += 1;
    Once += 1;
    count(1);
  }
  CHECK_INTS(Rows, 1, 0, 1);
  CHECK_INTS(Columns, 1, 0, 0, 1, 0, 0, 0, 0);
  CHECK_EQ(Once, 1);
  CHECK_EQ(Calls, 1);
  // Each condition holds somewhere, but never both.
  if (A[X] > 0)
    if (A[X] < 0) {
      Once = *Nowhere / A[1];
      Rows[Y] = Nowhere[Y];
      count(1);
    }
  CHECK_EQ(Once, 1);
  CHECK_EQ(Calls, 1);
}

KERNEL static void inactiveLanesDoNothing(int *Short) {
  LANES(8);
  Calls = 0;
  if (X < 3)
    Short[X] += 12 / (3 - (int)X) + count(X);
  CHECK_INTS(Short, 4, 7, 15);
  if (X > 100)
    for (;;)
      count(1);
  CHECK_EQ(Calls, 3);
}

KERNEL static void sharedCounterStaysScalar(void) {
  LANES(8);
  int Running[8] = {0}, Out[8], K, Value = 0;
  for (K = 0; K < 8; ++K) {
    int Local = A[X];
    if (Local <= K)
      break;
    Running[K] = ripple_reduceadd(1, Local * 0 + 1);
    Value += 2;
  }
  CHECK_INTS(Running, 3, 3, 3, 2, 2, 1, 1, 0);
  Out[X] = K + Value;
  CHECK_INTS(Out, 9, 0, 0, 21, 0, 0, 15, 0);
}

KERNEL static void earlyReturn(int *Out) {
  LANES(8);
  for (int K = 0;; ++K) {
    if (A[X] < K)
      return;
    Out[X] += 1;
  }
}

KERNEL static void laterLanesAreMasked(void) {
  LANES(4);
  int After[8] = {0}, I;
  ripple_parallel(BS, 0);
  for (I = 0; I < 8; ++I) {
    if (A[I] < 0)
      break;
    After[I] = 1;
  }
  CHECK_INTS(After, 1, 1, 0, 0, 0, 0, 0, 0);
  CHECK_EQ(I, 2);
}

KERNEL static void sharedAndCopiedLocals(int N) {
  LANES(3, 2);
  int Tile[2][3], Out[6], Own[4];
  Tile[Y][X] = A[3 * Y + X];
  Out[2 * X + Y] = Tile[1 - Y][2 - X];
  CHECK_INTS(Out, 0, -2, 0, 0, 7, 3);
  for (int K = 0; K < 4; ++K)
    Own[K] = A[X] * K;
  Out[X] = Own[N];
  CHECK_INTS(Out, 9, 0, -6);
  ripple_parallel(BS, 0);
  for (int I = 0; I < 3; ++I) {
    int Line[3];
    Line[X] = A[I];
    Out[I] = Line[2 - X];
  }
  CHECK_INTS(Out, -2, 0, 3);
}

int main(void) {
  mergesArePerLane();
  int *Out = GUARDED(int, 8);
  earlyReturn(Out);
  CHECK_INTS(Out, 4, 1, 0, 8, 1, 1, 6, 0);
  equalArmsStayScalar(Out, 9);
  CHECK_EQ(*Out, 9);
  remainderAddsNoDimensions(7);
  reducedUpdatesStayScalar(0, 0);
  reducedUpdatesStayScalar(4, 8);
  fewerDimensionsThanTheMask(NULL);
  inactiveLanesDoNothing(GUARDED(int, 3));
  sharedCounterStaysScalar();
  laterLanesAreMasked();
  sharedAndCopiedLocals(3);
}
