// Clang then optimizes in a run with no front end, which must still get our flags.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} = %cc %{avx2} -O2 -c -Rpass=supervectorize
// RUN: %{cc} -save-temps %s 2>&1 | FileCheck %s
// RUN: %{cc} -save-temps -fno-supervectorize %s 2>&1 | count 0
// RUN: %{cc} -save-temps -fno-vectorize %s 2>&1 | count 0
// RUN: %{cc} -save-temps=obj -fno-tree-vectorize %s 2>&1 | count 0
// RUN: %{cc} --save-temps -fno-vectorize -ftree-vectorize %s 2>&1 \
// RUN:   | FileCheck %s

// DEFINE: %{loops-only} = FileCheck %s --check-prefix=LOOPS --implicit-check-not=remark
// RUN: %{cc} -save-temps -fno-slp-vectorize %s 2>&1 | %{loops-only}
// RUN: %{cc} -fno-tree-slp-vectorize save-temps.bc 2>&1 | %{loops-only}
// LOOPS: remark: {{.*}}vectorized outer loop

// CHECK: vectorized outer loop
void gemv(int N, int K, const float *X, const float *W, float *restrict Y) {
  for (int Column = 0; Column < N; ++Column) {
    float Sum = 0;
    for (int Row = 0; Row < K; ++Row)
      Sum += X[Row] * W[Row * N + Column];
    Y[Column] = Sum;
  }
}

// CHECK: packed straight-line code
void choose(const int *Use, const int *In, int *restrict Out) {
  for (int I = 0; I < 8; ++I)
    Out[I] = Use[I] ? In[I] : 0;
}
