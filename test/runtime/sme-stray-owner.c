// Below 512 bits an owner holds the matrix library's sums, which one in a file
// without the header cannot. The program then stops.
// REQUIRES: runs-sme
// DEFINE: %{build} = %cc %{streaming} -O2 %s
// DEFINE: %{runs} = %python %S/Inputs/at_each_length.py sme %t
// RUN: %{build} -DCALLEE -c -o %t.o
// RUN: %{build} -include ripple_sme_veclib.h %t.o -static -o %t && %{runs}
// RUN: %{build} %t.o -static -o %t && %{runs} 512 1024 2048 --needs=512+

// Nor does it add to the sums of an owner further out.
// RUN: %{build} -DCALLEE -DOUTER -c -o %t.o
// RUN: %{build} -DOUTER -include ripple_sme_veclib.h %t.o -static -o %t && %{runs}
// RUN: %{build} -DOUTER %t.o -static -o %t && %{runs} 512 1024 2048 --needs=512+

float addSquares(const float *Values) __arm_streaming __arm_inout("za");

#ifdef CALLEE

#include <ripple_sme_veclib.h>

float addSquares(const float *Values) __arm_streaming __arm_inout("za") {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t Lane = ripple_id(Tile, 0);
  outerProductAccumulate_f32(Values[Lane], Values[Lane]);
  return ripple_reduceadd(1, getAccumHorizSlice_f32(Tile, 31));
}

#ifdef OUTER
int runInner(void);

__arm_new("za") int main(void) {
  float Ones[32] = {[0 ... 31] = 1};
  addSquares(Ones);
  return runInner() || addSquares(Ones) != 64;
}
#endif

#else

#ifdef OUTER
#define main runInner
#endif

__arm_new("za") __arm_locally_streaming static float twice(
    const float *Values) {
  addSquares(Values);
  return addSquares(Values);
}

int main(void) {
  float Values[32] = {[3] = 1, [31] = 2};
  return twice(Values) != 12 || twice(Values) != 12;
}

#endif
