/// \file
/// Asks the kernel once what the CPU has, since the routines of sme_abi.S may
/// not change the registers that a call would.

#include "host.h"

/// Weak, since each partial link takes a copy of the runtime.
__attribute__((weak, visibility("hidden"))) unsigned long __lanewise_hwcaps0,
    __lanewise_hwcaps1;

static void readFeatures(void) {
  __lanewise_hwcaps0 = capabilities(0);
  __lanewise_hwcaps1 = capabilities(1);
}

AT_START(readFeatures)
