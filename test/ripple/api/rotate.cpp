// A block that fills one register is rotated there, by any amount.
// RUN: %run-everywhere %s --levels=2
// RUN: %cxx %{avx2} -O2 -S -emit-llvm %s -o - | FileCheck %s

#include "check.h"

#include <ripple.h>

// CHECK-LABEL: define {{.*}}rotateIhLi32E
// CHECK-NOT: alloca
// CHECK: @llvm.x86.avx2.permd
template <class T, int Lanes> KERNEL void rotate(T *A, int Amount) {
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
  A[V] = ripple_rotate(A[V], Amount);
}

template <class T, int Bytes> static void check() {
  constexpr int Lanes = Bytes / sizeof(T);
  T *A = GUARDED(T, Lanes);
  for (int Amount = -Lanes - 1; Amount <= Lanes + 1; ++Amount) {
    for (int I = 0; I < Lanes; ++I)
      A[I] = T(-3 * I);
    rotate<T, Lanes>(A, Amount);
    for (int I = 0; I < Lanes; ++I)
      CHECK_EQ(A[I], T(-3 * ((I + Amount + 2 * Lanes) % Lanes)));
  }
}

template <int Bytes> static void checkTypes() {
  check<unsigned char, Bytes>();
  check<short, Bytes>();
  check<float, Bytes>();
  check<long, Bytes>();
}

int main() {
  checkTypes<16>();
  checkTypes<32>();
  checkTypes<64>();
}
