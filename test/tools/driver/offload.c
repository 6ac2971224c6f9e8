// With an offloading device, Clang optimizes host code in a run with no front end.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} = %cc -O2 -fopenmp -nogpulib -nogpuinc -c %s -Rpass=supervectorize
// RUN: %{cc} -fopenmp-targets=x86_64-pc-linux-gnu -o host.o 2>&1 | FileCheck %s
// RUN: %{cc} --offload-arch=gfx90a -o amd.o 2>&1 | FileCheck %s
// RUN: %{cc} --offload-arch=sm_70 --offload-host-only -o nvidia.o 2>&1 | FileCheck %s
// RUN: %{cc} --offload-arch=gfx90a -fno-supervectorize -o off.o 2>&1 | count 0
// RUN: %cc -fopenmp amd.o --no-offloadlib && ./a.out

#include "check.h"
#include <ripple.h>

// CHECK: vectorized outer loop
void gemv(int N, int K, const float *X, const float *W, float *restrict Y) {
  for (int Column = 0; Column < N; ++Column) {
    float Sum = 0;
    for (int Row = 0; Row < K; ++Row)
      Sum += X[Row] * W[Row * N + Column];
    Y[Column] = Sum;
  }
}

int main(void) {
  CHECK_EQ(ripple_reduceadd(1, ripple_id(ripple_set_block_shape(0, 8), 0)), 28);
}
