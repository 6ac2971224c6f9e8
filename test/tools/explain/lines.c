// Each kind of annotation, and none that contradicts another.
// RUN: lanewise-explain %s %{avx512} | grep -v '| *//' \
// RUN:   | FileCheck %s --implicit-check-not=^ --implicit-check-not='not vec'
// RUN: %cc %{avx512} -O2 -c %s -o %t.o -Rpass-analysis=ripple 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK

// CHECK: line shape registers mask | {{.*}}lines.c -O2 -march=x86-64-v4

#include <ripple.h>

float elsewhere(float);

// CHECK: 32 2 of 16 x float tail | static float square
static float square(float X) { return X * X; }

float lookup(const float *Table, const int *Index, const float *XY, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 32);
  float Sum = 0;
  ripple_parallel(Block, 0);
  // CHECK: 32 tail | for
  // CHECK-NEXT: ^ vectorized this loop in blocks of shape 32, {{.*}} [ripple]
  for (int I = 0; I < N; ++I) {
    // CHECK-NEXT: 32 2 of 16 x float tail | float X
    // CHECK-NEXT: ^ this load has a stride of 2
    float X = square(XY[2 * I]);
    // CHECK-NEXT: 32 2 of 16 x i32 tail | if
    // CHECK-NEXT: 32 2 of 16 x float mask | Sum +=
    // CHECK-NEXT: ^ slow: this load is a gather of shape 32
    // CHECK-NEXT: ^ slow: the call of 'elsewhere' runs once for each
    // REMARK: :[[@LINE+2]]:{{.*}} 32 in 2 registers of 16 x float, under a mask
    if (Index[I] >= 0)
      Sum += Table[Index[I]] * elsewhere(X);
  }
  // CHECK: 32 2 of 16 x float | return
  return ripple_reduceadd(1, Sum);
}

// CHECK: ^ vectorized this function in blocks of shape 16
void halve(unsigned *Start) {
  // CHECK-NEXT: 16 | size_t V
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  unsigned X = Start[V];
  // CHECK: 16 1 of 16 x i32 mask | while
  // CHECK-NEXT: ^ this takes an iteration at a time, {{.*}} [ripple]
  // CHECK-NEXT: ^ lanes leave this loop at different times
  while (X % 2 == 0)
    X /= 2;
  Start[V] = X;
}

// CHECK: ^ vectorized this function in blocks of shape 32x6
void tile(const float *A, const float *B, float *C, size_t Depth) {
  ripple_block_t Block = ripple_set_block_shape(0, 32, 6);
  size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  float Sum = 0;
  // CHECK: ^ this takes an iteration at a time, and its body is vector code
  // CHECK: 32x6 12 of 16 x float | Sum +=
  for (size_t K = 0; K < Depth; ++K)
    Sum += A[6 * K + Y] * B[32 * K + X];
  C[32 * Y + X] = Sum;
}

void gemv(const float *X, const float *W, float *restrict Y, int N, int M) {
  // CHECK: ^ vectorized outer loop, {{.*}} [supervectorize]
  // CHECK: ^ this runs in the lanes of the loop on line [[@LINE+2]]
  // CHECK: of 8 x float | Sum +=
  for (int J = 0; J < N; ++J) {
    float Sum = 0;
    for (int K = 0; K < M; ++K)
      Sum += X[K] * W[K * N + J];
    Y[J] = Sum;
  }
}

void findEach(const int *A, int *Found, int Rows, long N) {
  // CHECK: ^ a loop inside this one has the vector code
  // CHECK: ^ vectorized loop, {{.*}}an early exit
  for (int Row = 0; Row < Rows; ++Row) {
    long I = 0;
    while (I < N && A[Row * N + I] != 0)
      ++I;
    Found[Row] = elsewhere(I);
  }
}

void scale(float *A, int N) {
  // CHECK: 8 | for
  // CHECK-NEXT: ^ vectorized loop, 8 iterations at a time{{.*}}[loop-vectorize]
  for (int I = 0; I < N; ++I)
    A[I] *= 2;
}

void histogram(const unsigned char *A, int *Counts, int N) {
  // CHECK: ^ this loop was optimized away
  // CHECK: ^ on some or all paths, this became one memset
  for (int I = 0; I < 256; ++I)
    Counts[I] = 0;
  // CHECK: ^ loop not vectorized: the store to 'Counts[A[I]]' on line [[@LINE+2]]
  for (int I = 0; I < N; ++I)
    ++Counts[A[I]];
}

void addFour(const int *restrict A, int *restrict B) {
  // CHECK: ^ this loop is written out as vector code
  // CHECK: ^ packed like statements [slp-vectorizer]
  for (int I = 0; I < 4; ++I)
    B[I] += A[I];
}

// CHECK: Lines with a verdict: 10 vectorized, 1 slow, 1 scalar
