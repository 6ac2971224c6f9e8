// A kernel with no effect is called once for equal arguments.
// RUN: %cc -O2 -S -emit-llvm %s -o - | FileCheck %s

#include <ripple.h>

__attribute__((noinline)) static int sumOfEight(const int *A) {
  return ripple_reduceadd(1, A[ripple_id(ripple_set_block_shape(0, 8), 0)]);
}

// CHECK-LABEL: @twiceTheSum(
// CHECK: call {{.*}}@sumOfEight
// CHECK-NOT: call
// CHECK: ret
int twiceTheSum(const int *A) { return sumOfEight(A) + sumOfEight(A); }
