// The flag prints a function after each stage, but for the transforms that
// leave it alone.
// DEFINE: %{print} = %cc %{avx2} -O2 -c %s -o %t.o \
// DEFINE:   -fplugin-arg-lanewise-print-stages
// RUN: %{print} 2>&1 | FileCheck %s --implicit-check-not='; After'
// RUN: %{print} -DLARGE 2>&1 | FileCheck %s --check-prefix=LARGE

// Printing changes no code, and nothing is printed without the flag.
// RUN: %{print} 2>/dev/null
// RUN: %cc %{avx2} -O2 -c %s -o %t.quiet.o 2>&1 | count 0
// RUN: cmp %t.o %t.quiet.o

#include <ripple.h>

// CHECK: ; After widen:
// CHECK: define {{.*}} @scale(
// CHECK: call <16 x i8> @"block.load 16 align=1 : i8"
// CHECK: ; After simplify:
// CHECK: mul {{.*}}<16 x i32>
// CHECK: ; After narrow:
// CHECK: mul {{.*}}<16 x i16>
// CHECK: ; After lower:
// CHECK: load <16 x i8>
// CHECK: ; After finish:
void scale(const uint8_t *In, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  Out[V] = 77 * In[V];
}

int scalar(int X) { return X + 1; }

#ifdef LARGE
// LARGE: @"block.load 8192 align=4 : i32"
// LARGE: ; After strip-loops:
// LARGE: @"block.load 32 align=4 : i32"
void increment(int *A) { ++A[ripple_id(ripple_set_block_shape(0, 8192), 0)]; }
#endif
