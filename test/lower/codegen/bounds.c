// Wide indices are compared only in a block whose indices wrap round.
// RUN: %cc %{avx512} -O2 -S %s -o - | FileCheck %s

#include <ripple.h>

// CHECK-LABEL: fill:
// CHECK-NOT: vpcmp{{.*}}q
// CHECK: vpcmp{{[a-z]*[bw]}}
// CHECK-NOT: vpcmp{{.*}}q
// CHECK: retq
void fill(char *A, size_t First, size_t N) {
  size_t V = ripple_id(ripple_set_block_shape(0, 64), 0);
  if (First + V < N)
    A[First + V] = 1;
}
