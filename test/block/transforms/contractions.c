// Each spelling of a sum of products gets the target's instruction for it.
// RUN: %cc %{avx2} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,AVX2 --implicit-check-not=vpmulld
// RUN: %cc %{vnni} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,VNNI --implicit-check-not=vpmulld
// RUN: %cc %{i8mm} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,ARM --implicit-check-not=smull

#include <ripple.h>

#define LANE_OF(Lanes) ripple_id(ripple_set_block_shape(0, Lanes), 0)

// CHECK-LABEL: {{^}}byReduction:
// AVX2: vpmaddubsw
// VNNI: vpdpbusd
// ARM: usdot
void byReduction(const uint8_t A[8][4], const int8_t B[8][4], int *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, 4, 8);
  size_t K = ripple_id(Block, 0), V = ripple_id(Block, 1);
  Out[V] = ripple_reduceadd(1, A[V][K] * B[V][K]);
}

// CHECK-LABEL: {{^}}byFields:
// CHECK-NOT: {{vpshufb|ld4}}
// AVX2: vpmaddubsw
// VNNI: vpdpbusd
// ARM: sdot
void byFields(const int8_t A[8][4], const int8_t B[8][4], int *Out) {
  size_t V = LANE_OF(8);
  Out[V] = A[V][0] * B[V][0] + B[V][1] * A[V][1] + A[V][3] * B[V][3] +
           A[V][2] * B[V][2];
}

typedef struct {
  _Float16 Scale;
  int8_t Value[32];
} Group;

// The lanes are added up once, and no half is loaded into a part of a register.
// CHECK-LABEL: {{^}}scaled:
// CHECK-NOT: {{vpinsrw|vextract|addv}}
// AVX2: vcvtdq2ps %ymm
// VNNI: vcvtdq2ps %ymm
// ARM: scvtf v
// CHECK: {{vextract|faddp}}
float scaled(const Group *A, const Group *B, int Count) {
  size_t V = LANE_OF(32);
  float Total = 0;
#pragma nounroll
  for (int G = 0; G < Count; ++G)
    Total += ripple_reduceadd(1, A[G].Value[V] * B[G].Value[V]) *
             ((float)A[G].Scale * (float)B[G].Scale);
  return Total;
}

#define TILE(Name, Depth)                                                      \
  void Name(const int8_t A[][4][Depth], const int8_t B[][4][Depth], int Steps, \
            int Out[restrict 4][4]) {                                          \
    ripple_block_t Tile = ripple_set_block_shape(0, Depth, 4, 4);              \
    size_t K = ripple_id(Tile, 0), X = ripple_id(Tile, 1),                     \
           Y = ripple_id(Tile, 2);                                             \
    int Sum = 0;                                                               \
    for (int S = 0; S < Steps; ++S)                                            \
      Sum += A[S][Y][K] * B[S][X][K];                                          \
    Out[Y][X] = ripple_reduceadd(1, Sum);                                      \
  }

// CHECK-LABEL: {{^}}fourDeep:
// VNNI: vpdpbusd
// ARM: sdot {{.*}}.4b[3]
TILE(fourDeep, 4)

// CHECK-LABEL: {{^}}eightDeep:
// VNNI: vpdpbusd
// ARM: smmla
TILE(eightDeep, 8)
