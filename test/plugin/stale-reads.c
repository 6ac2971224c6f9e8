// A read where two paths join sees a store that is on only one of them.

// RUN: %run-everywhere %s --levels=2,3 -Wall -Werror
// RUN: %run-everywhere %s --levels=2 --targets=avx2 -flto=thin
// GNU ld cannot load the plugin, so only our own loads are safe there.
// RUN: %run-everywhere %s --levels=2 --targets=avx2 -flto -fuse-ld=bfd -DNO_CALLS

// Once Clang alone is right, delete StaleReads.h.
// RUN: clang -O2 -I %root/test/support -DNO_BLOCKS %s -o %t && not %t

#include "check.h"

#ifndef NO_CALLS
size_t strlen(const char *);

KERNEL size_t cutAndMeasure(char *P, char *Q, size_t Cut, size_t *Before) {
  char *Chosen;
  size_t Old;
  if (Cut) {
    Old = 3 * strlen(P);
    P[1] = 0;
    Chosen = P;
  } else {
    Old = 3 * strlen(Q) ^ 77;
    Chosen = Q;
  }
  size_t New = 3 * strlen(Chosen);
  *Before = Old;
  return New;
}

__attribute__((constructor)) static void checkCalls(void) {
  static volatile size_t Cut = 1;
  char P[] = "hello", Q[] = "abc";
  size_t Before, After = cutAndMeasure(P, Q, Cut, &Before);
  if (Before != 15 || After != 3)
    CHECK_FAIL("the lengths are %zu and %zu", Before / 3, After / 3);
}
#endif

#ifndef NO_BLOCKS
#include <ripple.h>

enum { Lanes = 8 };

KERNEL void bumpAndRead(int *P, int *Q, int Bump, int N, int *Before,
                        int *After) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  int *Chosen, Old;
  if (Bump) {
    Old = 3 * ((int)V < N ? P[V] : 0);
    P[0] = 100;
    Chosen = P;
  } else {
    Old = 3 * ((int)V < N ? Q[V] : 0) ^ 77;
    Chosen = Q;
  }
  After[V] = 3 * ((int)V < N ? Chosen[V] : 0);
  Before[V] = Old;
}

__attribute__((constructor)) static void checkBlocks(void) {
  static volatile int Bump = 1, N = 3;
  int P[] = {1, 2, 3}, Q[] = {4, 5, 6}, Before[Lanes], After[Lanes];
  bumpAndRead(P, Q, Bump, N, Before, After);
  if (Before[0] != 3 || After[0] != 300)
    CHECK_FAIL("the first lanes are %d and %d", Before[0], After[0]);
}
#endif

int main(void) {}
