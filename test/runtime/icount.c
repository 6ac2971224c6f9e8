// The instruction counter is exact.
// REQUIRES: runs-sme
// RUN: %python -c "import icount, sys, targets; \
// RUN:   print(*icount.count(targets.TARGETS['sme'], sys.argv[1:]))" \
// RUN:   %s -I%root/bench | FileCheck %s

#include "count.h"

__arm_new("za") __arm_locally_streaming int main(void) {
  // CHECK: instructions=41, outer_products=10, stack_accesses=10
  COUNTED(__asm__ volatile("mov x9, 10\n"
                           "1: fmopa za0.s, p0/m, p0/m, z0.s, z0.s\n"
                           "ldr x10, [sp]\n"
                           "subs x9, x9, 1\n"
                           "b.ne 1b" :: : "x9",
                           "x10", "cc"));
}
