// An array of variable length stays above the stack pointer for as long as it
// is read, or a signal's frame would overwrite it.
// RUN: %run-everywhere %s --levels=2 --targets=avx2,neon,sve

#include "check.h"

#include <ripple.h>
#include <signal.h>

enum { Count = 122 };
static int *Picks;

KERNEL void pick(const int *restrict A, const int *restrict Which,
                 int *restrict Out, int Length) {
  ripple_block_t BS = ripple_set_block_shape(0, 7);
  ripple_parallel(BS, 0);
  for (int I = 0; I < Count; ++I) {
    int Choices[(Length & 7) | 1];
    for (int K = 0; K < ((Length & 7) | 1); ++K)
      Choices[K] = A[I] + K;
    Out[I] = Choices[(unsigned)Which[I] % ((Length & 7) | 1)];
  }
}

/// A page that is opened on first use makes a signal arrive at a known place.
static void openPage(int Signal) {
  mprotect(Picks, sizeof(int) * Count, PROT_READ);
}

int main(void) {
  int A[Count], Out[Count];
  Picks = GUARDED_FRONT(int, Count);
  for (int I = 0; I < Count; ++I) {
    A[I] = 100 * I;
    Picks[I] = I % 5;
  }
  signal(SIGSEGV, openPage);
  mprotect(Picks, sizeof(int) * Count, PROT_NONE);
  pick(A, Picks, Out, 5);
  for (int I = 0; I < Count; ++I)
    CHECK_EQ(Out[I], A[I] + Picks[I]);
}
