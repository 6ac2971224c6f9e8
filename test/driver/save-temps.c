// Clang then optimizes in a run with no front end, which must still get our flags.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -O2 -c -save-temps -Rpass=supervectorize %s 2>&1 | FileCheck %s
// RUN: %cc -O2 -c -save-temps -Rpass=supervectorize -fno-supervectorize %s 2>&1 | count 0
// RUN: %cc -O2 -c -save-temps -Rpass=supervectorize -fno-vectorize %s 2>&1 | count 0

// CHECK: vectorized outer loop
void gemv(int N, int K, const float *X, const float *W, float *restrict Y) {
  for (int Column = 0; Column < N; ++Column) {
    float Sum = 0;
    for (int Row = 0; Row < K; ++Row)
      Sum += X[Row] * W[Row * N + Column];
    Y[Column] = Sum;
  }
}
