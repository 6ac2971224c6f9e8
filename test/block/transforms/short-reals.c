// Sums of products of 16-bit floats.
// RUN: %run-everywhere %s --targets=avx2,vnni,neon,i8mm,sve256 --levels=2 -ffast-math -w
// RUN: %cc %{vnni} -O2 -ffast-math -S %s -o - | FileCheck %s --check-prefix=X86
// RUN: %cc %{i8mm} -O2 -ffast-math -S %s -o - | FileCheck %s --check-prefix=ARM
// RUN: %cc %{i8mm} -O2 -S %s -o - | not grep bfdot

#include "check.h"
#include <ripple.h>

#define DOT(Name, Type)                                                        \
  KERNEL float Name(const Type *A, const Type *B, size_t Count) {              \
    ripple_block_t Block = ripple_set_block_shape(0, 64);                      \
    float Sum = 0;                                                             \
    ripple_parallel(Block, 0);                                                 \
    for (size_t I = 0; I < Count; ++I)                                         \
      Sum += (float)A[I] * (float)B[I];                                        \
    return ripple_reduceadd(1, Sum);                                           \
  }

// ARM: fmlal
DOT(halves, _Float16)
// X86: vdpbf16ps
// ARM: bfdot
DOT(bfloats, __bf16)

int main(void) {
  for (size_t Count = 0; Count < 200; Count += 7) {
    _Float16 *Halves = GUARDED(_Float16, 2 * Count);
    uint16_t *BFloats = GUARDED(uint16_t, 2 * Count);
    int Want = 0;
    for (size_t I = 0; I < 2 * Count; ++I) {
      union {
        float Real;
        uint32_t Bits;
      } Own = {randomInt(-9, 9)};
      Halves[I] = Own.Real;
      BFloats[I] = Own.Bits >> 16;
      Want += I < Count ? 0 : (int)(Own.Real * Halves[I - Count]);
    }
    CHECK_EQ(halves(Halves, Halves + Count, Count), Want);
    CHECK_EQ(bfloats((__bf16 *)BFloats, (__bf16 *)BFloats + Count, Count),
             Want);
  }
}
