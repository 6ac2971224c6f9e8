// A call through an alias or an ifunc keeps its callee's mode and share of ZA.
// RUN: %run-everywhere %s --targets=sme,sme2
// RUN: %run-everywhere %s --targets=sme --levels=2 -flto
// RUN: %run-everywhere %s --targets=streaming --levels=2 -flto -include ripple_sme_veclib.h

#include "check.h"
#include <arm_sme.h>

static void add(void) __arm_streaming __arm_inout("za") {
  svmopa_za32_m(0, svptrue_b32(), svptrue_b32(), svdup_f32(2), svdup_f32(2));
}

__attribute__((weak, alias("add"))) void
byAlias(void) __arm_streaming __arm_inout("za");

__attribute__((target_clones("sme2", "default"))) void
byClones(void) __arm_streaming __arm_inout("za") {
  add();
}

__attribute__((target_clones("sme2", "default"))) bool
isStreaming(void) __arm_streaming_compatible {
  return __arm_in_streaming_mode();
}

// clang-format off
__arm_new("za") __arm_locally_streaming static float run(void) {
  // clang-format on
  CHECK(isStreaming());
  byAlias();
  byClones();
  return svlasta(svpfalse(),
                 svread_hor_za32_m(svdup_f32(0), svptrue_b32(), 0, 0));
}

int main(void) {
  CHECK(!isStreaming());
  CHECK_EQ(run(), 8);
}
