// Masks of AVX-512 that LLVM alone would get wrong, in any code.

// RUN: %run-everywhere --targets=avx512 --levels=0,2 %s
// RUN: %cc %{avx512} -O2 -I %S/../../support -S %s -o /dev/null \
// RUN:   -Rpass=supervectorize 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK:         remark: kept LLVM from shifting stray lanes into a mask
// REMARK-COUNT-3: remark: kept LLVM from losing a mask

// This needs no machine with AVX-512.
// RUN: %cc %{avx512} -O2 -I %S/../../support -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=MENDED
// MENDED-NOT: vmovmskps

// These show the faults. Once one is gone, delete what its function names.
// RUN: clang %{avx512} -O2 -I %S/../../support -S %s -o - | FileCheck %s

#include "check.h"

#include <immintrin.h>

// clearShiftedInLanes
// CHECK-LABEL: shiftPart:
// CHECK:       kshiftrw $6
KERNEL void shiftPart(int *Out, __m128i X) {
  __mmask8 Low = (__mmask8)_mm_cmpeq_epi8_mask(X, _mm_setzero_si128());
  _mm256_mask_storeu_epi32(Out, _kshiftri_mask8(Low, 6), _mm256_set1_epi32(1));
}

// extendByAnd
// CHECK-LABEL: spillExtended:
// CHECK-NOT:   kmovb
KERNEL void spillExtended(int *Out, __m128i X, int Times) {
  __mmask16 All = _mm_cmpeq_epi8_mask(X, _mm_setzero_si128());
  __mmask16 Low = _mm512_kunpackb(0, All);
  for (int I = 1; I <= Times; ++I) {
    __asm__ volatile("" ::: "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7");
    _mm512_mask_storeu_epi32(Out, All, _mm512_setzero_si512());
    _mm512_mask_storeu_epi32(Out, Low, _mm512_set1_epi32(I));
  }
}

// showMaskInUse
// CHECK-LABEL: useTwice:
// CHECK:       vmovmskps
KERNEL void useTwice(int *Out, __m256i X) {
  __mmask8 Signs = _mm256_movepi32_mask(X);
  __asm__ volatile("" : : "r"(Signs));
  __asm__ volatile("knotb %0, %0" : "+k"(Signs));
  _mm256_mask_storeu_epi32(Out, Signs, _mm256_set1_epi32(1));
}

// showMaskInUse
// CHECK-LABEL: carryRound:
// CHECK:       vmovmskps
KERNEL void carryRound(int *Out, __m256i X, __m256i Step, long Times) {
  __mmask8 Chosen = _mm256_cmpeq_epi32_mask(X, Step);
#pragma nounroll
  do {
    _mm256_mask_storeu_epi32(Out++, Chosen, Step);
    X = _mm256_add_epi32(X, Step);
    Chosen = _mm256_movepi32_mask(X);
    __asm__ volatile("" : : "r"(Chosen));
  } while (--Times);
}

int main(void) {
  int Shifted[8] = {0}, Extended[16] = {0}, Others[8] = {0}, Carried[9] = {0};
  shiftPart(Shifted, _mm_setzero_si128());
  spillExtended(Extended, _mm_setzero_si128(), 1);
  useTwice(Others, _mm256_setr_epi32(-1, 0, -1, -1, 0, 0, -1, 0));
  carryRound(Carried, _mm256_setr_epi32(-5, 0, -5, 0, 0, 0, 0, -5),
             _mm256_set1_epi32(1), 2);
  CHECK_INTS(Shifted, 1, 1, 0, 0, 0, 0, 0, 0);
  CHECK_INTS(Extended, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0);
  CHECK_INTS(Others, 0, 1, 0, 0, 1, 1, 0, 1);
  CHECK_INTS(Carried, 0, 1, 0, 1, 0, 0, 0, 0, 1);
}
