// A loop counts in 32 bits, and its partial block loads with no branch on its
// length.
// RUN: %cc %{wasm} -O2 -S %s -o - | FileCheck %s

#include <ripple.h>

// CHECK-LABEL: negate:
// CHECK:       loop
// CHECK-NOT:   i64
// CHECK:       end_loop
// CHECK-NOT:   {{i(32|64).load}}
// CHECK:       i8x16.swizzle
void negate(const signed char *In, signed char *Out, int Count) {
  ripple_block_t Block = ripple_set_block_shape(0, 16);
  ripple_parallel(Block, 0);
  for (int I = 0; I < Count; ++I)
    Out[I] = -In[I];
}
