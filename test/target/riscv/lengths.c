// Code for RISC-V V is right or it stops, and uses longer registers unasked.
// REQUIRES: runs-rvv
// DEFINE: %{build} = %cc %{rvv} -O2 -static -fuse-ld=lld %s -o %t
// DEFINE: %{at} = %qemu-riscv -cpu rv64,v=true,vlen

// RUN: %{build} && %{at}=128 %t | grep -x 8 && %{at}=256 %t | grep -x 16
// RUN: %{at}=1024 %t | grep -x 16
// RUN: %{build} -flto && %{at}=256 %t | grep -x 16
// RUN: %{build} -Os && %{at}=256 %t | grep -x 8
// RUN: %{build} -march=rv64gcv_zvl512b && %{at}=1024 %t | grep -x 32
// RUN: not --crash %{at}=256 %t 2>&1 | FileCheck %s
// CHECK: lanewise: this code needs RISC-V vectors of 512 bits or more (zvl512b), but this machine's have 256 bits
// RUN: %{build} -march=rv64gcv_zvl256b -mrvv-vector-bits=zvl && %{at}=256 %t
// RUN: not --crash %{at}=512 %t 2>&1 | FileCheck %s --check-prefix=EXACT
// EXACT: of 256 bits (-mrvv-vector-bits), but this machine's have 512 bits

#include "check.h"
#include <ripple.h>

KERNEL size_t count(int *Out, size_t Count) {
  ripple_block_t Block = ripple_set_block_shape(0, ripple_native_lanes(int));
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Count; ++I)
    Out[I] = I;
  return ripple_get_block_size(Block, 0);
}

int main(void) {
  int *Out = GUARDED(int, 77);
  printf("%zu\n", count(Out, 77));
  for (int I = 0; I < 77; ++I)
    CHECK_EQ(Out[I], I);
}
