// Indices, tables and pairs that need only loads and shuffles.
// RUN: %run-everywhere %s -Wall -Werror
// RUN: %cc %{avx2} -O2 -S %s -Rpass-missed=ripple -o - 2>&1 | FileCheck %s --check-prefixes=CHECK,X86 --implicit-check-not=remark
// RUN: %cc %{neon} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,ARM

#include "check.h"
#include <math.h>
#include <ripple.h>

#define LANE_OF(Lanes) ripple_id(ripple_set_block_shape(0, Lanes), 0)

// CHECK-LABEL: {{^}}unpack:
// CHECK-NOT: {{vpinsrb|ld1 }}
// CHECK: ret
KERNEL void unpack(const uint8_t *Packed, uint8_t *restrict Out) {
  size_t V = LANE_OF(32);
  Out[V] = Packed[V % 16] >> V / 16 * 4 & 15;
  Out[32 + V] = Packed[V / 2] >> V % 2 * 4 & 15;
}

// CHECK-LABEL: {{^}}permute:
// X86: vpshufb
// ARM: tbl
// CHECK-NOT: vpinsrb
// CHECK: ret
KERNEL void permute(const uint8_t *Bytes, uint8_t *restrict Out) {
  size_t V = LANE_OF(32);
  Out[V] = ripple_permute(Bytes[V], Bytes[32 + V]);
}

static const uint8_t Digits[16] = "0123456789abcde";

// CHECK-LABEL: {{^}}guarded:
// X86: vpshufb
// ARM: tbl
KERNEL void guarded(const uint8_t *Bytes, uint8_t *restrict Out) {
  size_t V = LANE_OF(64);
  Out[V] = Bytes[V] < 16 ? Digits[Bytes[V]] : Bytes[V];
}

// CHECK-LABEL: {{^}}butterflies:
// X86-NOT: vunpck
// X86: vfmaddsub
// X86-NOT: vunpck
// ARM: ld2
// CHECK: ret
KERNEL void butterflies(const float *X, const float *W, float *restrict Out) {
  size_t I = 2 * LANE_OF(8), J = I + 16;
  float Real = X[J] * W[I] - X[J + 1] * W[I + 1];
  float Imaginary = X[J] * W[I + 1] + X[J + 1] * W[I];
  Out[I] = X[I] + Real;
  Out[I + 1] = X[I + 1] + Imaginary;
  Out[J] = X[I] - Real;
  Out[J + 1] = X[I + 1] - Imaginary;
}

KERNEL void turn(const float *X, const float *W, float *restrict Out) {
  size_t V = LANE_OF(8);
  float Cosine = W[V], Sine = W[8 + V];
  float Products[] = {X[2 * V] * Cosine, X[2 * V + 1] * Sine, X[2 * V] * Sine,
                      X[2 * V + 1] * Cosine};
  Out[2 * V] = Products[0] - Products[1];
  Out[2 * V + 1] = Products[2] + Products[3];
}

// CHECK-LABEL: {{^}}largest:
// X86-NOT: vblendv
// X86: vmaxps
KERNEL float largest(const float *X) {
  return ripple_reducemax(1, fabsf(X[LANE_OF(32)]));
}

__attribute__((optnone)) int main(void) {
  uint8_t *Bytes = GUARDED(uint8_t, 64), *Out = GUARDED(uint8_t, 64);
  float *X = GUARDED(float, 32), *W = GUARDED(float, 16),
        *Reals = GUARDED(float, 32);
  for (int Run = 0; Run < 40; ++Run) {
    for (int I = 0; I < 64; ++I) {
      Bytes[I] = randomBits() >> Run % 2 * 27;
      X[I / 2] = randomInt(-99, 99);
      W[I / 4] = randomInt(-9, 9);
    }
    const uint8_t *Packed = Bytes + 48;
    unpack(Packed, Out);
    for (int I = 0; I < 32; ++I) {
      CHECK_EQ(Out[I], I < 16 ? Packed[I] % 16 : Packed[I - 16] / 16);
      CHECK_EQ(Out[32 + I], I % 2 ? Packed[I / 2] / 16 : Packed[I / 2] % 16);
    }
    permute(Bytes, Out);
    for (int I = 0; I < 32; ++I)
      CHECK_EQ(Out[I], Bytes[Bytes[32 + I] % 32]);
    guarded(Bytes, Out);
    for (int I = 0; I < 64; ++I)
      CHECK_EQ(Out[I], Bytes[I] < 16 ? Digits[Bytes[I]] : Bytes[I]);

    butterflies(X, W, Reals);
    for (int I = 0; I < 32; ++I) {
      const float *Odd = X + 16 + (I & 14), *By = W + (I & 14);
      float Turned = I % 2 ? Odd[0] * By[1] + Odd[1] * By[0]
                           : Odd[0] * By[0] - Odd[1] * By[1];
      CHECK_EQ(Reals[I], X[I % 16] + (I < 16 ? Turned : -Turned));
    }
    turn(X, W, Reals);
    for (int I = 0; I < 16; ++I)
      CHECK_EQ(Reals[I],
               X[I] * W[I / 2] + (I % 2 ? 1 : -1) * X[I ^ 1] * W[8 + I / 2]);

    float Want = NAN;
    for (int I = 0; I < 32; ++I) {
      X[I] = randomInt(0, 32) < Run ? NAN : X[I];
      Want = fmaxf(Want, fabsf(X[I]));
    }
    CHECK_EQ(largest(X), Want);
  }
}
