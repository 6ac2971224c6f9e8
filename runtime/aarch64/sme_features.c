/// \file
/// Asks the kernel once what the CPU has, since the routines of sme_abi.S may
/// not change the registers that a call would.

unsigned long getauxval(unsigned long Type);

enum { AtHwcap = 16, AtHwcap2 = 26 };

/// Weak, since each partial link takes a copy of the runtime.
__attribute__((weak)) unsigned long __lanewise_hwcaps[2];

static void readFeatures(void) {
  __lanewise_hwcaps[0] = getauxval(AtHwcap);
  __lanewise_hwcaps[1] = getauxval(AtHwcap2);
}

// Before any constructor of the program, whose priorities start at 101.
__attribute__((used, section(".init_array.00090"))) static void (*const Hook)(
    void) = readFeatures;
