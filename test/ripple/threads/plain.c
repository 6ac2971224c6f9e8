// A loop with thread annotations alone is still plain code to the vectorizers.
// RUN: %cc %{avx2} -O2 -S %s -o - | FileCheck %s

#include <ripple/thread.h>

// CHECK-LABEL: scale:
// CHECK: vmulps {{.*}}ymm
void scale(ripple_thd_block_t Threads, float *A, unsigned From, unsigned To) {
  ripple_thd_parallel_dyn(Threads, 256, RIPPLE_THD_PAR_DFT, 0);
  for (unsigned I = From; I < To; ++I)
    A[I] *= 3;
}
