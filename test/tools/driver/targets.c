// Each target builds, links and runs, with the vector length that it promises.
// RUN: %run-everywhere %s
// RUN: not %run-everywhere %s --targets=sse2 -DWRONG 2>&1 | FileCheck %s

#include "check.h"

KERNEL static int vectorBits(void) {
#ifdef __ARM_FEATURE_SVE
  long Bytes;
  __asm__ volatile("cntb %0" : "=r"(Bytes));
  return Bytes * 8;
#else
  return 128;
#endif
}

int main(void) {
#if defined(__ARM_FEATURE_SME)
  CHECK_EQ(vectorBits(), 512);
#elif __ARM_FEATURE_SVE_BITS
  CHECK_EQ(vectorBits(), __ARM_FEATURE_SVE_BITS);
#elif defined(WRONG)
  // CHECK: FAIL sse2 -O0
  // CHECK: targets.c:[[#@LINE+1]]: vectorBits() is 128, not 64
  CHECK_EQ(vectorBits(), 64);
#endif
}
