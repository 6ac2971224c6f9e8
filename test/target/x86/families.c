// Ripple code is lowered for the family of CPU that the flags name.

// RUN: %cc -O2 -march=znver3 -S %s -o - \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ZEN --implicit-check-not=insertq
// RUN: %cc -O2 -march=alderlake -S %s -o - \
// RUN:   | FileCheck %s --check-prefixes=CHECK,MASKS,GATHERS
// RUN: %cc -O2 -march=skylake -S %s -o - \
// RUN:   | FileCheck %s --check-prefixes=CHECK,MASKS,SINGLY

#include <ripple.h>

// CHECK-LABEL: everyOther:
// ZEN-NOT:     maskmov
// MASKS:       maskmov
// CHECK:       retq
void everyOther(float *restrict Out, const float *In) {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 8), 0);
  Out[2 * Lane] = In[Lane];
}

// CHECK-LABEL: lookUp:
// GATHERS:     vgather
// SINGLY-NOT:  vgather
// CHECK:       retq
void lookUp(float *restrict Out, const float *Table, const int *At) {
  size_t Lane = ripple_id(ripple_set_block_shape(0, 8), 0);
  Out[Lane] = Table[At[Lane]];
}

// Two short rows that follow one another are loaded whole.
// CHECK-LABEL: quads:
// CHECK:       vmovdqu
void quads(const int8_t In[][32], const int8_t By[][16], int N,
           int Out[restrict 2][4]) {
  ripple_block_t Block = ripple_set_block_shape(0, 4, 2);
  size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  int Sum = 0;
  for (int Row = 0; Row < N; ++Row)
    for (int I = 0; I < 4; ++I)
      Sum += In[Row][16 * Y + 4 * X + I] * By[Row][4 * X + I];
  Out[Y][X] = Sum;
}

// Twelve sums fill the sixteen registers, and none is spilled.
// CHECK-LABEL:    outerProducts:
// CHECK:          Inner Loop Header
// CHECK-COUNT-12: vfmadd231ps
// CHECK-NOT:      Spill
// CHECK:          j{{n?e}} .LBB
void outerProducts(const float A[][6], const float B[][64], int N,
                   float C[restrict][64]) {
  ripple_block_t Block = ripple_set_block_shape(0, 64, 6);
  size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  float Sum = 0;
#pragma nounroll
  for (int K = 0; K < N; ++K)
    Sum += A[K][Y] * B[K][X];
  C[Y][X] = Sum;
}
