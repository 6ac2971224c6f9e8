// SME2 adds to several registers at once in ZA, and looks up halves of bytes.
// RUN: %run-everywhere %s --targets=sme,sme2 --levels=2 -Wall -Werror
// RUN: %cc %{sme2} -O2 -S %s -o - | FileCheck %s

#include "check.h"
#include <math.h>
#include <ripple.h>

#define OWNER __arm_new("za") KERNEL
enum { Most = 37 };

// CHECK-LABEL: {{^}}scaledRows:
// CHECK: fmla za.s[{{.*}}vgx4]
OWNER void scaledRows(int Count, const float *X, const float (*Rows)[64],
                      float *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 64), 0);
  float Sum = Out[V];
  for (int I = 0; I < Count; ++I)
    Sum += X[I] * Rows[I][V];
  Out[V] = Sum;
}

// CHECK-LABEL: {{^}}nibbles:
// CHECK: ldr zt0
// CHECK: luti4
// CHECK: sdot za.s[{{.*}}vgx4]
OWNER void nibbles(int Count, const int8_t (*X)[4], const uint8_t (*W)[64][2],
                   int *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, 4, 64);
  size_t K = ripple_id(Block, 0), Column = ripple_id(Block, 1);
  int Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += ((W[I][Column][K / 2] >> K % 2 * 4 & 15) - 8) * X[I][K];
  Out[Column] = ripple_reduceadd(1, Sum);
}

// CHECK-LABEL: {{^}}deep:
// CHECK-NOT: ld4b
// CHECK: smopa
// CHECK-NOT: ld4b
// CHECK: za0v.s[
// CHECK: scvtf { z
// CHECK: frintn { z
OWNER void deep(int Count, const int8_t (*A)[32][4], const int8_t (*B)[32][4],
                int (*Out)[32]) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t X = ripple_id(Tile, 0), Y = ripple_id(Tile, 1);
  int Sum = 0;
  for (int I = 0; I < Count; ++I)
    for (int K = 0; K < 4; ++K)
      Sum += A[I][Y][K] * B[I][X][K];
  Out[X][Y] += (int)rintf(fminf(fmaxf(Sum * 0.25F, -9999), 9999));
}

#define TILE(Name, Step, Total)                                                \
  OWNER void Name(int Count, const int8_t (*A)[32][4],                         \
                  const int8_t (*B)[32][4], int (*Out)[32]) {                  \
    ripple_block_t Tile = ripple_set_block_shape(0, 4, 32, 32);                \
    size_t K = ripple_id(Tile, 0), X = ripple_id(Tile, 1),                     \
           Y = ripple_id(Tile, 2);                                             \
    (void)K;                                                                   \
    int Sum = 0;                                                               \
    for (int I = 0; I < Count; ++I)                                            \
      if (X != 5)                                                              \
        Sum += Step;                                                           \
    Out[Y][X] = Total;                                                         \
  }
#define PRODUCT(K) (A[I][Y][K] * B[I][X][K])

// CHECK-LABEL: {{^}}reducedAfter:
// CHECK: smopa
TILE(reducedAfter, PRODUCT(K), ripple_reduceadd(1, Sum))
// CHECK-LABEL: {{^}}reducedWithin:
// CHECK: smopa
TILE(reducedWithin, ripple_reduceadd(1, PRODUCT(K)), Sum)
// CHECK-LABEL: {{^}}writtenOut:
// CHECK: smopa
TILE(writtenOut, PRODUCT(0) + PRODUCT(1) + PRODUCT(2) + PRODUCT(3), Sum)

static void *randomBytes(size_t Count) {
  uint8_t *Bytes = GUARDED(uint8_t, Count);
  for (size_t I = 0; I < Count; ++I)
    Bytes[I] = randomInt(0, 3) ? randomBits() : 0x80;
  return Bytes;
}

__attribute__((optnone)) static void check(int Count) {
  float *X = GUARDED(float, Count),
        (*Rows)[64] = (void *)GUARDED(float, Count * 64);
  float *Reals = GUARDED(float, 64), WantReals[64];
  for (int V = 0; V < 64; ++V)
    Reals[V] = WantReals[V] = V;
  for (int I = 0; I < Count; ++I) {
    X[I] = randomInt(-9, 9);
    for (int V = 0; V < 64; ++V)
      WantReals[V] += X[I] * (Rows[I][V] = randomInt(-9, 9));
  }
  scaledRows(Count, X, Rows, Reals);
  CHECK_ARRAY_EQ(Reals, WantReals, 64);

  const int8_t (*A)[32][4] = randomBytes(Count * 128),
               (*B)[32][4] = randomBytes(Count * 128);
  const uint8_t *W = (const void *)B;
  int *Out = GUARDED(int, 32 * 32);
  nibbles(Count, *A, (const void *)W, Out);
  for (int Column = 0; Column < 64; ++Column) {
    int Want = 0;
    for (int K = 0; K < 4 * Count; ++K)
      Want +=
          ((W[K / 4 * 128 + Column * 2 + K % 4 / 2] >> K % 2 * 4 & 15) - 8) *
          ((const int8_t *)A)[K];
    CHECK_EQ(Out[Column], Want);
  }

  for (int At = 0; At < 32 * 32; ++At)
    Out[At] = At;
  deep(Count, A, B, (void *)Out);
  int Tiles[3][32][32];
  reducedAfter(Count, A, B, Tiles[0]);
  reducedWithin(Count, A, B, Tiles[1]);
  writtenOut(Count, A, B, Tiles[2]);
  for (int At = 0; At < 32 * 32; ++At) {
    int Sum = 0;
    for (int K = 0; K < 4 * Count; ++K)
      Sum += A[K / 4][At % 32][K % 4] * B[K / 4][At / 32][K % 4];
    for (int I = 0; I < 3; ++I)
      CHECK_EQ(Tiles[I][At % 32][At / 32], At / 32 == 5 ? 0 : Sum);
    CHECK_EQ(Out[At], At + (int)rintf(fminf(fmaxf(Sum * 0.25F, -9999), 9999)));
  }
}

int main(void) {
  for (int Count = 0; Count <= Most; ++Count)
    check(Count);
}
