// Blocks of thousands of lanes become loops over strips, and still behave as if
// their lanes ran in lockstep.
// RUN: %run-everywhere %s --targets=sse2,avx512,neon --levels=2
// RUN: %run-everywhere %s --targets=avx2 --levels=0

#include "check.h"
#include <ripple.h>

// No strip divides Odd, and one lane is left over.
enum { Lanes = 8192, Odd = 4097, Most = 65536 };

#define FOR(I, N) for (int I = 0; I < (N); ++I)

static int *randomInts(int N) {
  int *A = GUARDED(int, N);
  FOR(I, N) A[I] = randomInt(-99, 99);
  return A;
}

static int *copyOf(const int *A, int N) {
  int *Copy = GUARDED(int, N);
  FOR(I, N) Copy[I] = A[I];
  return Copy;
}

KERNEL static int updateAndSum(int *A, const int *B, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, Odd);
  int Sum = 0;
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I) {
    if (B[I] != 0)
      A[I] = A[I] / B[I] + I;
    Sum += A[I];
  }
  return ripple_reduceadd(1, Sum);
}

static void testTail(int N) {
  int *A = randomInts(N), *B = randomInts(N), *Want = copyOf(A, N), Sum = 0;
  FOR(I, N) Sum += Want[I] = B[I] ? A[I] / B[I] + I : A[I];
  CHECK_EQ(updateAndSum(A, B, N), Sum);
  CHECK_ARRAY_EQ(A, Want, N);
}

KERNEL static void shiftUp(int *A) {
  size_t V = ripple_id(ripple_set_block_shape(0, Most), 0);
  A[V + 1] = A[V];
}

KERNEL static void reverse(int *To, const int *From) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  To[V] = From[Lanes - 1 - V];
}

KERNEL static void storeThenLoad(int *A, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  A[V] = V;
  Out[V] = A[V + 1] + A[Lanes - 1];
}

KERNEL static void scatter(int *A, const int *Index) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  A[Index[V] + 99] = A[V] + 1;
}

static void testLockstep(void) {
  int *Old = randomInts(Most + 1), *A = copyOf(Old, Most + 1);
  shiftUp(A);
  CHECK_ARRAY_EQ(A + 1, Old, Most);

  A = copyOf(Old, Lanes);
  reverse(A, A);
  FOR(I, Lanes) CHECK_EQ(A[I], Old[Lanes - 1 - I]);

  int *Out = A;
  storeThenLoad(GUARDED(int, Lanes + 1), Out);
  FOR(I, Lanes) CHECK_EQ(Out[I], (I + 1) % Lanes + Lanes - 1);

  int *Index = randomInts(Lanes), *Want = copyOf(Old, Lanes);
  A = copyOf(Old, Lanes);
  scatter(A, Index);
  FOR(I, Lanes) Want[Index[I] + 99] = Old[I] + 1;
  CHECK_ARRAY_EQ(A, Want, Lanes);
}

// Each reduction is needed whole before the last statement begins.
#define GRID(Name, Width, Height)                                              \
  KERNEL static void Name(int *A, int W, int H) {                              \
    ripple_block_t BS = ripple_set_block_shape(0, Width, Height);              \
    size_t X = ripple_id(BS, 0), Y = ripple_id(BS, 1);                         \
    if (X < W && Y < H) {                                                      \
      int Own = A[Y * W + X];                                                  \
      A[Y * W + X] =                                                           \
          Own + ripple_reduceadd(1, Own) * ripple_reducemax(2, Own);           \
    }                                                                          \
  }

GRID(square, 67, 67)
GRID(wide, Odd, 3)
GRID(tall, 2, Odd)

static void testGrid(void (*Kernel)(int *, int, int), int W, int H) {
  int *A = randomInts(W * H), *Old = copyOf(A, W * H);
  int *Sums = GUARDED(int, H), *Largest = copyOf(A, W);
  FOR(I, W * H) {
    Sums[I / W] += A[I];
    if (A[I] > Largest[I % W])
      Largest[I % W] = A[I];
  }
  Kernel(A, W, H);
  FOR(I, W * H) CHECK_EQ(A[I], Old[I] + Sums[I / W] * Largest[I % W]);
}

// The two variables trade places, and each lane leaves when it is done.
static int gcd(int A, int B) {
  while (B != 0) {
    int Rest = A % B;
    A = B;
    B = Rest;
  }
  return A;
}

static int belowLargest(int X) { return ripple_reducemax(1, X) - X; }

KERNEL static void callHelpers(int *A, const int *B) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  A[V] = belowLargest(gcd(A[V], B[V]));
}

static void testHelpers(void) {
  int *A = randomInts(Lanes), *B = randomInts(Lanes), *Gcd = copyOf(A, Lanes);
  int Largest = 0;
  FOR(I, Lanes) {
    Gcd[I] = gcd(A[I], B[I]);
    if (Gcd[I] > Largest)
      Largest = Gcd[I];
  }
  callHelpers(A, B);
  FOR(I, Lanes) CHECK_EQ(A[I], Largest - Gcd[I]);
}

static size_t mirrored(size_t K, size_t N) { return N - 1 - K; }

// A shuffle is made whole, between two loops.
KERNEL static void addMirror(uint8_t *A) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4096), 0);
  uint8_t Tripled = 3 * A[V];
  A[V] += ripple_shuffle(Tripled, mirrored);
}

static void testShuffle(void) {
  int *Old = randomInts(4096);
  uint8_t *A = GUARDED(uint8_t, 4096);
  FOR(I, 4096) A[I] = Old[I];
  addMirror(A);
  FOR(I, 4096) CHECK_EQ(A[I], (uint8_t)(Old[I] + 3 * Old[4095 - I]));
}

static int Table[Lanes];

KERNEL static void takeAddresses(int **To) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  To[V] = &Table[V];
}

// Three edges from one block carry the sums.
KERNEL static void sumRowsIf(const int *A, int *Out, int Which) {
  ripple_block_t BS = ripple_set_block_shape(0, 256, 32);
  size_t X = ripple_id(BS, 0), Y = ripple_id(BS, 1);
  int Sum = ripple_reduceadd(1, A[Y * 256 + X]);
  switch (Which) {
  case 1:
  case 5:
  case 9:
    break;
  default:
    Sum = Out[Y] + randomInt(1, 1);
  }
  Out[Y] = Sum;
}

KERNEL static void addUpward(float *restrict A) {
#pragma STDC FENV_ACCESS ON
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  __builtin_set_flt_rounds(2);
  float Sum = A[V] + 1e-20F;
  __builtin_set_flt_rounds(1);
  A[V] = Sum;
}

// An array for each value between two loops would overflow the stack.
KERNEL static void manyLoops(long *A, int N) {
  size_t V = ripple_id(ripple_set_block_shape(0, Most), 0);
  long X = A[V], Y = X;
#define LOOP FOR(I, N) X = (X * X + Y) & 0xffff;
#define LOOPS LOOP LOOP LOOP LOOP LOOP LOOP
  LOOPS LOOPS LOOPS A[V] = X;
}

static void testBetweenLoops(void) {
  int **Addresses = GUARDED(int *, Lanes);
  takeAddresses(Addresses);
  FOR(I, Lanes) CHECK_EQ(Addresses[I] - Table, I);

  int *A = randomInts(Lanes), *Sums = GUARDED(int, 32);
  sumRowsIf(A, Sums, 5);
  sumRowsIf(A, Sums, 2);
  FOR(I, Lanes) Sums[I / 256] -= A[I];
  FOR(I, 32) CHECK_EQ(Sums[I], 1);

  float *Reals = GUARDED(float, Lanes);
  FOR(I, Lanes) Reals[I] = 1;
  addUpward(Reals);
  FOR(I, Lanes) CHECK_EQ(Reals[I], 0x1.000002p0F);

  long *Longs = GUARDED(long, Most);
  FOR(I, Most) Longs[I] = I;
  manyLoops(Longs, 2);
  FOR(Y, Most) {
    long X = Y;
    FOR(I, 2 * 18) X = (X * X + Y) & 0xffff;
    CHECK_EQ(Longs[Y], X);
  }
}

int main(void) {
  const int Sizes[] = {0, 1, 65, Odd - 1, Odd, Odd + 1, 3 * Odd - 7};
  FOR(I, 7) testTail(Sizes[I]);
  testLockstep();
  testGrid(square, 67, 67);
  testGrid(square, 13, 66);
  testGrid(wide, Odd, 3);
  testGrid(wide, 1001, 2);
  testGrid(tall, 2, Odd);
  testGrid(tall, 1, 1001);
  testHelpers();
  testShuffle();
  testBetweenLoops();
}
