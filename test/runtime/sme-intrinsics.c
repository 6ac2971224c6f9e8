// Below 512 bits the matrix library's sums are not in ZA. `svzero_za` clears
// them all the same, and a function that would read them from ZA stops.
// REQUIRES: runs-sme
// DEFINE: %{runs} = %python %S/Inputs/at_each_length.py sme %t
// RUN: %cc %{streaming} -O2 %s -static -o %t && %{runs}
// RUN: %{runs} 512 1024 2048 --needs=512+ --argument=mix
// RUN: %cc %{streaming} -O0 %s -static -o %t && %{runs}
// RUN: %{runs} 512 1024 2048 --needs=512+ --argument=mix

#include "check.h"
#include <ripple_sme_veclib.h>

static const float Values[32] = {3};

void addSquares(void) __arm_streaming __arm_inout("za") {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 32), 0);
  outerProductAccumulate_f32(Values[Lane], Values[Lane]);
}

void clear(void) __arm_streaming __arm_out("za") { svzero_za(); }

static float corner(void) __arm_streaming __arm_in("za") {
  return svlasta(svpfalse(),
                 svread_hor_za32_m(svdup_f32(0), svptrue_b32(), 0, 0));
}

// clang-format off
__arm_new("za") __arm_locally_streaming static float withoutLibrary(void) {
  // clang-format on
  clear();
  svmopa_za32_m(0, svptrue_b32(), svptrue_b32(), svdup_f32(2), svdup_f32(2));
  return svlasta(svpfalse(),
                 svread_hor_za32_m(svdup_f32(0), svptrue_b32(), 0, 0));
}

// clang-format off
__arm_new("za") __arm_locally_streaming static void run(bool Mix) {
  // clang-format on
  ripple_block_t Row = ripple_set_block_shape(0, 32);
  addSquares();
  svzero_za();
  addSquares();
  CHECK_EQ(ripple_reduceadd(1, getAccumHorizSlice_f32(Row, 0)), 9);
  clear();
  addSquares();
  CHECK_EQ(withoutLibrary(), 4);
  addSquares();
  CHECK_EQ(ripple_reduceadd(1, getAccumHorizSlice_f32(Row, 0)), 18);
  if (Mix)
    CHECK_EQ(corner(), 18);
}

int main(int Count, char **Arguments) { run(Count > 1); }
