// Blocks that are larger than the register file.
// RUN: %run-everywhere %s --levels=2 -Wall -Werror
// RUN: %cc %{avx512} -O2 -S %s -o - -Rpass=ripple -Rpass-missed=ripple \
// RUN:   2>%t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks

#include "check.h"
#include <ripple.h>

static size_t startOf(size_t K) { return 32 * K; }

// CHECK-LABEL: square:
// CHECK-COUNT-3: Inner Loop Header
// CHECK-NOT:     %rsp
// CHECK:         jne
KERNEL void square(const float *A, const float *B, float *C, size_t Depth) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  float Sum = C[32 * Y + X];
  // REMARK: strips.c:[[@LINE+1]]:3: remark: this loop runs in 3 strips
  for (size_t K = 0; K < Depth; ++K)
    Sum += A[startOf(K) + Y] * B[startOf(K) + X];
  C[32 * Y + X] = Sum;
}

/// The indices could wrap round, which one test ahead of the strips rules out.
KERNEL void wrapping(const float *A, float *C, unsigned First, unsigned Step,
                     unsigned Depth) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 16);
  unsigned X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  float Sum = 0;
  // REMARK: strips.c:[[@LINE+1]]:3: remark: this loop runs in 2 strips
  for (unsigned K = 0; K < Depth; ++K)
    Sum += A[First + K * Step + Y] * A[First + K * Step + X];
  C[32 * Y + X] = Sum;
}

/// The loop has masks, a branch, a second way out and a scalar
/// result. The sums are an array, since they are read by row.
KERNEL int ragged(const int *A, const int *B, int *C, size_t Columns,
                  size_t Rows, int Depth) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 19);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  int Sums[19][32], K = 0;
  Sums[Y][X] = 1;
  // REMARK: strips.c:[[@LINE+1]]:3: remark: this loop runs in 2 strips
  for (; K < Depth && A[32 * K] != 99; ++K) {
    int Right = X < Columns ? B[Columns * K + X] : 0;
    Sums[Y][X] += A[32 * K + Y] * (K % 3 ? Right : -Right);
  }
  for (size_t Row = 0; Row < Rows; ++Row)
    if (X < Columns)
      C[Columns * Row + X] = Sums[Row][X];
  return K;
}

/// Two values of each lane depend on each other, so they share a strip.
KERNEL void pairs(unsigned *First, unsigned *Second, int Steps) {
  size_t V = ripple_id(ripple_set_block_shape(0, 320), 0);
  unsigned A = First[V], B = Second[V];
  // REMARK: strips.c:[[@LINE+1]]:3: remark: this loop runs in 2 strips
  for (int K = 0; K < Steps; ++K) {
    A += B >> 1;
    B ^= A + K;
  }
  First[V] = A;
  Second[V] = B;
}

KERNEL void rotating(unsigned *Values, int Steps) {
  size_t V = ripple_id(ripple_set_block_shape(0, 640), 0);
  unsigned X = Values[V];
  // REMARK: strips.c:[[@LINE+1]]:3: remark: {{.*}} would repeat too much work
  for (int K = 0; K < Steps; ++K)
    X += ripple_rotate(X, 17);
  Values[V] = X;
}

/// Each step reads what another lane wrote in the one before.
KERNEL void feedback(const unsigned *From, unsigned *Values, int Steps) {
  size_t V = ripple_id(ripple_set_block_shape(0, 640), 0);
  unsigned X = 0;
  // REMARK: strips.c:[[@LINE+1]]:3: remark: {{.*}} it has side effects
  for (int K = 0; K < Steps; ++K)
    Values[V] = X += From[639 - V];
}

__attribute__((noinline)) static const int *elementOf(const int *All, int K) {
  return &All[K % 16];
}

/// The array is also read through a pointer that a call returns.
KERNEL void throughCall(int *Values, int Steps) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  int Sums[16];
  Sums[V] = Values[V];
  for (int K = 0; K < Steps; ++K) {
    int Term = *elementOf(Sums, K);
    Sums[V] += Term;
  }
  Values[V] = Sums[V];
}

// CHECK-LABEL: apart:
// CHECK-NOT:   %rsp
// CHECK:       retq
KERNEL void apart(const int *restrict In, int *restrict Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 768), 0);
  Out[V] = In[V] * In[V] + (In[V] >> 3);
}

KERNEL void overlapping(const int *In, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 768), 0);
  Out[V] = In[V] * In[V] + (In[V] >> 3);
}

static void checkSquare(size_t Depth) {
  float *A = GUARDED(float, 32 * Depth), *B = GUARDED(float, 32 * Depth);
  float *C = GUARDED(float, 1024);
  for (size_t I = 0; I < 32 * Depth; ++I) {
    A[I] = randomInt(-9, 9);
    B[I] = randomInt(-9, 9);
  }
  for (int I = 0; I < 1024; ++I)
    C[I] = I;
  square(A, B, C, Depth);
  for (int I = 0; I < 1024; ++I) {
    float Want = I;
    for (size_t K = 0; K < Depth; ++K)
      Want += A[32 * K + I / 32] * B[32 * K + I % 32];
    CHECK_EQ(C[I], Want);
  }
}

/// A step that is negative wraps round in each iteration.
static void checkWrapping(int Depth, int Step) {
  float *A = GUARDED(float, 32 + Depth), *C = GUARDED(float, 512);
  for (int I = 0; I < 32 + Depth; ++I)
    A[I] = randomInt(-9, 9);
  int First = Step < 0 ? Depth : 1;
  wrapping(A, C, First, Step, Depth);
  for (int I = 0; I < 512; ++I) {
    float Want = 0;
    for (int K = 0; K < Depth; ++K)
      Want += A[First + K * Step + I / 32] * A[First + K * Step + I % 32];
    CHECK_EQ(C[I], Want);
  }
}

static void checkRagged(size_t Columns, size_t Rows, int Depth) {
  int *A = GUARDED(int, 32 * Depth), *B = GUARDED(int, Columns *Depth);
  int *C = GUARDED(int, Columns *Rows);
  for (int I = 0; I < 32 * Depth; ++I)
    A[I] = I == 32 * 5 ? 99 : randomInt(-9, 9);
  for (size_t I = 0; I < Columns * Depth; ++I)
    B[I] = randomInt(-9, 9);
  int Steps = Depth < 5 ? Depth : 5;
  CHECK_EQ(ragged(A, B, C, Columns, Rows, Depth), Steps);
  for (size_t I = 0; I < Columns * Rows; ++I) {
    int Want = 1;
    for (int K = 0; K < Steps; ++K)
      Want += A[32 * K + I / Columns] * B[Columns * K + I % Columns] *
              (K % 3 ? 1 : -1);
    CHECK_EQ(C[I], Want);
  }
}

static void checkRecurrences(int Steps) {
  unsigned *Got = GUARDED(unsigned, 640), Want[640], Old[640], Sums[640] = {0};
  for (int I = 0; I < 640; ++I)
    Got[I] = Want[I] = randomBits();
  pairs(Got, Got + 320, Steps);
  rotating(Got, Steps);
  feedback(Got, Got, Steps);
  for (int K = 0; K < Steps; ++K)
    for (int I = 0; I < 320; ++I) {
      Want[I] += Want[320 + I] >> 1;
      Want[320 + I] ^= Want[I] + K;
    }
  for (int K = 0; K < 2 * Steps; ++K) {
    __builtin_memcpy(Old, Want, sizeof Old);
    for (int I = 0; I < 640; ++I)
      Want[I] =
          K < Steps ? Old[I] + Old[(I + 17) % 640] : (Sums[I] += Old[639 - I]);
  }
  CHECK_ARRAY_EQ(Got, Want, 640);
}

static void checkThroughCall(int Steps) {
  int Got[16], Want[16];
  for (int I = 0; I < 16; ++I)
    Got[I] = Want[I] = randomInt(1, 9);
  throughCall(Got, Steps);
  for (int K = 0; K < Steps; ++K)
    for (int I = 0, Term = Want[K]; I < 16; ++I)
      Want[I] += Term;
  CHECK_ARRAY_EQ(Got, Want, 16);
}

static void checkStraightLine(void) {
  int *In = GUARDED(int, 769), *Out = GUARDED(int, 768);
  for (int I = 0; I < 768; ++I)
    In[I] = I;
  apart(In, Out);
  overlapping(In, In + 1);
  for (int I = 0; I < 768; ++I)
    CHECK_EQ(Out[I], I * I + (I >> 3));
  CHECK_ARRAY_EQ(In + 1, Out, 768);
}

int main(void) {
  for (int Depth = 0; Depth < 8; ++Depth) {
    checkSquare(Depth);
    checkWrapping(Depth, Depth % 2 ? 1 : -1);
    checkRagged(32 - 3 * Depth, 19 - 2 * Depth, 7 - Depth);
    checkRecurrences(Depth);
    checkThroughCall(Depth);
  }
  checkStraightLine();
}
