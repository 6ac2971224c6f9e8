// The loops that LLVM vectorizes are right at a length that is no power of two.
// REQUIRES: runs-sve, recent-qemu
// DEFINE: %{build} = %cc %{neon} -march=armv9-a -static -fuse-ld=lld %s -o %t
// DEFINE: %{run} = %qemu -cpu max,sve-default-vector-length=48 %t && \
// DEFINE:   %qemu -cpu max,sve-default-vector-length=208 %t && \
// DEFINE:   %qemu -cpu max,sve-default-vector-length=64 %t
// RUN: %{build} -O2 && %{run}
// RUN: %{build} -O3 -fno-supervectorize -ffast-math && %{run}
// RUN: %{build} -Os && %{run}
// RUN: %{build} -O3 -flto && %{run}
// RUN: %{build} -O3 -flto=thin && %{run}
// RUN: %{build} -O3 -msve-vector-bits=256+ && %{run}

// RUN: %{build} -O2 -fno-supervectorize -Rpass=supervectorize 2>&1 | FileCheck %s
// CHECK: odd-length.c:{{.*}} right at SVE lengths that are no power of two

// A CPU with a name keeps Clang's code.
// DEFINE: %{named} = --target=aarch64-linux-gnu -mcpu=neoverse-v1 -O2 -S %s -o -
// RUN: %cc %{named} -fno-supervectorize > %t.s
// RUN: clang -I %root/test/support %{named} | diff - %t.s

#include "check.h"

KERNEL static void fill(int *Out) {
  for (int I = 0; I < 1000; ++I)
    Out[I] = 1;
}

/// Every power of two divides this count.
KERNEL static void count(int *Out) {
  for (int I = 0; I < 1024; ++I)
    Out[I] = I;
}

KERNEL static void addBackwards(int *Out, const int *In, int Count) {
  for (int I = Count - 1; I >= 0; --I)
    if (In[I] % 2)
      Out[I] += In[I];
}

KERNEL static long total(const int *In, size_t Count) {
  long Sum = 0;
  for (size_t I = 0; I < Count; ++I)
    Sum += In[I];
  return Sum;
}

int main(void) {
  int *Ones = GUARDED(int, 1000), *Numbers = GUARDED(int, 1024);
  fill(Ones);
  count(Numbers);
  CHECK_EQ(total(Ones, 1000), 1000);
  CHECK_EQ(total(Numbers, 1024), 1023 * 512);
  for (int Count = 0; Count < 250; ++Count) {
    int *Out = GUARDED(int, Count);
    addBackwards(Out, Numbers, Count);
    CHECK_EQ(total(Out, Count), (Count / 2) * (Count / 2));
  }
}
