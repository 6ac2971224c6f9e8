// The main program of sme-mixed-files.c, for the case of an exception.

#include "check.h"
#include <ripple_sme_veclib.h>

extern "C" {
void callBack(void (*Function)()) __arm_streaming __arm_preserves("za");
float corner() __arm_streaming __arm_in("za");

void addSquares() __arm_streaming __arm_inout("za") {
  static const float Values[32] = {3};
  size_t Lane = ripple_id(ripple_set_block_shape(0, 32), 0);
  outerProductAccumulate_f32(Values[Lane], Values[Lane]);
}
}

// clang-format off
__arm_new("za") __arm_locally_streaming static void run(bool ReadsZA) {
  // clang-format on
  try {
    callBack([] { throw 1; });
  } catch (int) {
    addSquares();
  }
  ripple_block_t Row = ripple_set_block_shape(0, 32);
  CHECK_EQ(ReadsZA ? corner() : ripple_slice(getAccumHorizSlice_f32(Row, 0), 0),
           9);
}

int main(int Count, char **) { run(Count > 1); }
