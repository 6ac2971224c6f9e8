// Code that is right at 384 bits still has LLVM's vectors for a very short loop.

// RUN: %cc --target=aarch64-linux-gnu -march=armv9-a -O2 -fno-supervectorize \
// RUN:   -fno-slp-vectorize -S %s -o - | FileCheck %s

// CHECK-LABEL: triple:
// CHECK:       v{{[0-9]+}}.4s
void triple(const short *restrict In, int *restrict Out) {
#pragma clang loop unroll(disable)
  for (int I = 0; I < 4; ++I)
    Out[I] = 3 * In[I];
}
