// Control flow costs no more than it must.
// RUN: %cc %{avx2} -O2 -S %s -o - | FileCheck %s --implicit-check-not=vpack \
// RUN:   --implicit-check-not=vpmovzx --implicit-check-not=vpcmpgtq
// RUN: %cc %{avx512} -O2 -S %s -o - | FileCheck %s --check-prefix=AVX512 \
// RUN:   --implicit-check-not=kmov

#include <ripple.h>

#define LANE ripple_id(ripple_set_block_shape(0, 16), 0)

// CHECK-LABEL: costlyArm:
// CHECK: vtestps
// CHECK-NEXT: je
// CHECK: vdivps
// AVX512-LABEL: costlyArm:
// AVX512: kortestw
// AVX512-NEXT: je
// AVX512: vdivps
void costlyArm(float *A) {
  float X = A[LANE];
  if (X > 1)
    X = 3 / (X + 2 / X);
  A[LANE] = X;
}

// CHECK-LABEL: mathArm:
// CHECK: vtestps
// CHECK-NEXT: je
// CHECK: vfmadd
void mathArm(float *A) {
  float X = A[LANE];
  if (X > 1)
    X = __builtin_atanf(X);
  A[LANE] = X;
}

// CHECK-LABEL: cheapArm:
// CHECK-NOT: vtestps
// CHECK: retq
void cheapArm(float *A) {
  float X = A[LANE];
  if (X > 1)
    X = 3 * X + 1;
  A[LANE] = X;
}

// The bound is a branch, and X is never blended.
// AVX512-LABEL: sharedBound:
// AVX512: Loop Header
// AVX512-NOT: {{vmulps.*%k}}
// AVX512: retq
void sharedBound(const float *A, int Limit, int *Out) {
  float X = A[LANE];
  int Steps = 0;
  for (; Steps < Limit && X < 100; ++Steps)
    X *= X;
  Out[LANE] = Steps;
}

// CHECK-LABEL: earlyReturn:
// CHECK: vpcmpgtd
void earlyReturn(float *A, size_t N) {
  if (LANE >= N)
    return;
  A[LANE] = 1;
}

// CHECK-LABEL: privateArray:
// CHECK: andq $-32, %rsp
void privateArray(float *A, int N) {
  ripple_block_t Block = ripple_set_block_shape(0, 16);
  ripple_parallel_full(Block, 0);
  for (int I = 0; I < 16; ++I) {
    float Powers[100] = {A[I]};
    for (int J = 1; J < N; ++J)
      Powers[J] = Powers[J / 2] * A[I];
    A[I] = Powers[N - 1];
  }
}

// CHECK-LABEL: alignedSpills:
// CHECK: andq $-32, %rsp
void alignedSpills(float *A, const float *B) {
  size_t V = ripple_id(ripple_set_block_shape(0, 64), 0);
  float X = A[V];
  while (X < 100)
    X = X * X + B[V];
  A[V] = X;
}
