// A call that the matrix library has no form for is an error at its line.
// RUN: %cc -c -Xclang -verify %s -o %t.o
// RUN: %cc %{sme} -O2 -c -Xclang -verify %s -o %t.o

#include <ripple_sme_veclib.h>

void misuse(const int32_t *Bias) __arm_streaming __arm_inout("za") {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 16), 0);
  // expected-error@+1 + {{the operand must have shape 32}}
  addHorizToAccumulator_i32(Bias[Lane]);
  // expected-error@+1 {{an operand must be a block value}}
  outerProductAccumulate_f32(2, 3);
}
