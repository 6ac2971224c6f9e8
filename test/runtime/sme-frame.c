// A function that spills a predicate keeps its frame intact, though the
// machine's streaming vectors are shorter than its others.
// REQUIRES: runs-sme
// DEFINE: %{flags} = %{neon} -march=armv9.2-a+sve2+sme -O2
// DEFINE: %{runs} = %python %S/Inputs/at_each_length.py sme %t
// RUN: %cc %{flags} -static %s -o %t && %{runs}
// RUN: %cc %{flags} -static %s -o %t -O0 && %{runs}
// RUN: %cc %{flags} -static %s -o %t -DPLAIN && %{runs}
// RUN: %cc %{flags} -static %s -o %t -flto && %{runs}
// RUN: %cc %{flags} -static %s -o %t -flto=thin && %{runs}

// IR may meet its callers later, so it keeps the C convention until then.
// RUN: %cc %{flags} -S -emit-llvm %s -o %t.ll && not grep swiftcc %t.ll
// RUN: %cc %{flags} -static %t.ll -o %t && %{runs}

// No other function changes, though one of them has a split frame.
// RUN: %cc %{flags} -c %S/Inputs/frames.c -o %t.ours.o
// RUN: clang %{flags} -c %S/Inputs/frames.c -o - | cmp - %t.ours.o
// RUN: %cc %{flags} -S -include %s %S/Inputs/frames.c -o - | FileCheck %s
// CHECK-LABEL: {{^}}split:
// CHECK:       str p{{[0-9]+}}, [sp
// CHECK:       sub sp, sp, #1024
// CHECK:       str z{{[0-9]+}}, [sp

// Nor does a function of another module in the same link.
// RUN: %cc %{flags} -fPIC -flto=thin -c %s -o %t.first.o
// RUN: %cc %{flags} -fPIC -flto=thin -c %S/Inputs/frames.c -o %t.second.o
// RUN: %cc %{flags} -flto=thin -shared -Wl,--thinlto-jobs=1 -Wl,--lto-emit-asm \
// RUN:   %t.first.o %t.second.o -o %t.link
// RUN: cat %t.link.lto.*.s | FileCheck %s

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
#ifdef PLAIN
  for (int I = 0; I < 4; ++I)
    Values[I] *= 2;
#else
  Values[ripple_id(ripple_set_block_shape(0, 4), 0)] *= 2;
#endif
}

int main(void) {
  int Values[] = {1, 2, 3, 4};
  twice(Values);
  CHECK_INTS(Values, 14, 4, 6, 8);
}
