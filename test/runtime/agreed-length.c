// All the functions of a file see the same native lanes.
// REQUIRES: runs-sve, recent-qemu
// DEFINE: %{build} = %cc %{sve} -O2 -static -fuse-ld=lld %s -o %t
// DEFINE: %{run} = %qemu -cpu max,sve-default-vector-length=64 %t

// RUN: %{build} && %{run} | grep -x 16
// RUN: %{build} -DVARIADIC -Rpass-missed=ripple 2>&1 | FileCheck %s
// RUN: %{run} | grep -x 4
// CHECK: no versions for longer vectors, since this function uses 'ripple_native_lanes' and cannot be copied

// RUN: %cc %{sve} -O2 -S %s -o - | not grep -e labelled.bits -e chained.bits

#include "check.h"
#include <ripple.h>
#include <sys/prctl.h>

__attribute__((cold)) size_t rarely(void) { return ripple_native_lanes(float); }

#ifdef VARIADIC
size_t usually(int Unused, ...) { return ripple_native_lanes(float); }
#else
size_t usually(int Unused) { return ripple_native_lanes(float); }
#endif

__attribute__((noinline)) void labelled(int *Out) {
  __asm__ volatile("labelled_start:");
  Out[ripple_id(ripple_set_block_shape(0, 16), 0)] = 1;
}

void (*Next)(int *);

void chained(int *Out) {
  Out[ripple_id(ripple_set_block_shape(0, 16), 0)] = 1;
  __attribute__((musttail)) return Next(Out);
}

int main(void) {
  prctl(PR_SET_NAME, "worker");
  size_t Lanes = ripple_native_lanes(float);
  CHECK_EQ(rarely(), Lanes);
  CHECK_EQ(usually(0), Lanes);
  printf("%zu\n", Lanes);
}
