// A sanitizer reports the mistake of an active lane, and of no other.
// REQUIRES: runs-avx2
// RUN: %cc %{avx2} -O2 -g -fsanitize=address,signed-integer-overflow -fno-sanitize-recover=all %s -o %t
// RUN: %t none
// RUN: not %t load 2>&1 | FileCheck %s --check-prefixes=HEAP,READ
// RUN: not %t store 2>&1 | FileCheck %s --check-prefixes=HEAP,WRITE
// RUN: not %t gather 2>&1 | FileCheck %s --check-prefixes=HEAP,READ
// RUN: not %t full 2>&1 | FileCheck %s --check-prefixes=HEAP,READ
// RUN: not %t overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %cc %{avx2} -O2 -fsanitize=memory %s -o %t
// RUN: %t none

// HEAP: AddressSanitizer: {{heap-buffer-overflow|unknown-crash}}
// READ: READ of size
// WRITE: WRITE of size
// OVERFLOW: signed integer overflow: 2147483637 + 11

#include "check.h"
#include <ripple.h>
#include <string.h>

KERNEL void copy(const int *In, int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = In[I];
}

KERNEL void gather(const int *In, int *Out, int N, int Offset) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = Offset + I + In[I ^ In[0]];
}

KERNEL void slope(const int *In, int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I) {
    int At = In[I];
    if (At > 0)
      Out[I] = In[At + 1] - In[At];
  }
}

int main(int Count, char **Args) {
  int *Short = calloc(11, sizeof(int)), *Long = calloc(32, sizeof(int));
  copy(Short, Long, !strcmp(Args[1], "load") ? 12 : 11);
  copy(Short, Long, !strcmp(Args[1], "full") ? 16 : 8);
  copy(Long, Short, !strcmp(Args[1], "store") ? 12 : 11);
  gather(Short, Long + 16, !strcmp(Args[1], "gather") ? 12 : 11, 0);
  gather(Long, Long + 16, !strcmp(Args[1], "overflow") ? 12 : 11,
         INT32_MAX - 10);
  slope(Short, Long, 11);
  free(Short);
  free(Long);
}
