// An index that is not negative under a branch may be so after it.
// RUN: %run-everywhere %s --levels=2
// RUN: %run-everywhere %s --targets=neon --levels=3,s -flto

// LLVM alone moves the promise out of the branch. Once it does not, delete
// src/target/generic/HoistedExtensions.
// RUN: clang %{neon} -O2 -S -I %S/../support %s -mllvm -stop-after=codegenprepare -o - | FileCheck %s
// CHECK-LABEL: define {{.*}} @storeThenLoad(
// CHECK:       zext nneg
// CHECK-NEXT:  icmp sgt

#include "check.h"

KERNEL void storeThenLoad(int *restrict Out, const int *Table, const int *Index,
                          int *restrict Seen, int Copy) {
  int First = Index[0], Second = Index[1];
  if (Second > 3)
    *Seen = Table[Second];
  if (Copy) {
    Out[0] = Out[First + 1];
    Out[1] = Out[Second + 1];
  }
}

int main(void) {
  int Out[] = {1, 2, 3}, Index[] = {1, -1}, Seen = 0;
  storeThenLoad(Out, Index, Index, &Seen, 1);
  CHECK_INTS(Out, 3, 3, 3);
}
