// A function that spills a predicate keeps its frame intact, though the
// machine's streaming vectors are shorter than its others.
// REQUIRES: runs-sme
// RUN: %cc %{neon} -march=armv9.2-a+sve2+sme -static -O2 %s -o %t
// RUN: %python %S/Inputs/at_each_length.py sme %t

#include "check.h"
#include <arm_sve.h>
#include <ripple.h>

KERNEL static void twice(int *Values) {
  svbool_t First = svptrue_pat_b32(SV_VL1);
  __asm__ volatile("" : "+Upa"(First));
  __asm__ volatile("" ::
                       : "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8",
                         "p9", "p10", "p11", "p12", "p13", "p14", "p15");
  svst1(First, Values, svdup_s32(7));
  Values[ripple_id(ripple_set_block_shape(0, 4), 0)] *= 2;
}

int main(void) {
  int Values[] = {1, 2, 3, 4};
  twice(Values);
  CHECK_INTS(Values, 14, 4, 6, 8);
}
