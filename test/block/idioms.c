// Each spelling of a fixed-point idiom becomes the instruction for it, and is right
// for all values of its narrow types.

// RUN: %run-everywhere %s --levels=2 --targets=x86,neon,sve256 %always
// RUN: %cc %{avx2} %always -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %cc %{neon} %always -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,NEON

#include "check.h"

enum { Count = 1 << 16 };

// The reference is compiled as it is written.
#define IDIOM(Name, Out, In, Result)                                           \
  KERNEL void Name(Out *restrict To, const In *A, const In *B, int K) {        \
    for (int I = 0; I < Count; ++I) {                                          \
      [[maybe_unused]] int X = A[I], Y = B[I], D = X - Y;                      \
      To[I] = Result;                                                          \
    }                                                                          \
  }                                                                            \
  [[clang::optnone]] static void Name##Check(int Round) {                      \
    static In A[Count], B[Count];                                              \
    static Out Got[Count];                                                     \
    int K = Invariants[Round];                                                 \
    for (int I = 0; I < Count; ++I) {                                          \
      A[I] = I;                                                                \
      B[I] = sizeof(In) == 1 ? I >> 8 : partnerOf(I, Round);                   \
    }                                                                          \
    Name(Got, A, B, K);                                                        \
    for (int I = 0; I < Count; ++I) {                                          \
      [[maybe_unused]] int X = A[I], Y = B[I], D = X - Y;                      \
      CHECK_EQ(Got[I], (Out)(Result));                                         \
    }                                                                          \
  }                                                                            \
  [[gnu::constructor]] static void Name##Test(void) {                          \
    for (int Round = 0; Round < Rounds; ++Round)                               \
      Name##Check(Round);                                                      \
  }

static int clip(int X) { return X < 0 ? 0 : X > 255 ? 255 : X; }

// On both sides of each bound that narrow lanes may depend on.
static const int Invariants[] = {0,   1,   15,  16, 64,  65,  127,  128,
                                 129, 256, 257, -1, -64, -65, -128, -129};
enum { Rounds = sizeof Invariants / sizeof *Invariants };

/// All pairs of shorts are too many, so each meets the extremes and some others.
static int partnerOf(int Own, int Round) {
  const int Fixed[] = {0, 1, -1, 32767, -32768, 255, 256, Own, -Own};
  return Round < sizeof Fixed / sizeof *Fixed ? Fixed[Round]
                                              : (int)randomBits();
}

// CHECK-LABEL: clampByTests:
// X86:         vpackuswb
// NEON:        sqxtun
IDIOM(clampByTests, uint8_t, int16_t, X < 0 ? 0 : X > 255 ? 255 : X)

// CHECK-LABEL: clampByNegation:
// X86:         vpackuswb
// NEON:        sqxtun
IDIOM(clampByNegation, uint8_t, int16_t, X & ~255 ? -X >> 31 : X)

// CHECK-LABEL: clampByComplement:
// X86:         vpackuswb
// NEON:        sqxtun
IDIOM(clampByComplement, uint8_t, int16_t, X & ~255 ? ~X >> 31 : X)

// CHECK-LABEL: clampUnsigned:
// X86:         vpackuswb
// NEON:        sqxtun
IDIOM(clampUnsigned, uint8_t, int16_t, (unsigned)X <= 255 ? X : X < 0 ? 0 : 255)

// CHECK-LABEL: clampByMasks:
// X86:         vpackuswb
// NEON:        sqxtun
IDIOM(clampByMasks, uint8_t, int16_t, (-(X >= 255) | X) & -(X >= 0))

// CHECK-LABEL: clampByShifts:
// X86:         vpackuswb
// NEON:        sqxtun
IDIOM(clampByShifts, uint8_t, int16_t, (X | (255 - X) >> 31) & ~(X >> 31))

// CHECK-LABEL: clampSigned:
// X86:         vpacksswb
// NEON:        sqxtn
IDIOM(clampSigned, int8_t, int16_t, (X + 128) & ~255 ? (X >> 31) ^ 127 : X)

// CHECK-LABEL: clampToShorts:
// X86:         vpsubsw
// NEON:        sqsub
IDIOM(clampToShorts, int16_t, int16_t,
      (D + 32768) & ~65535 ? (D >> 31) ^ 32767 : D)

// CHECK-LABEL: clampToBits:
// X86:         vpmin
// NEON:        {{s|u}}min
IDIOM(clampToBits, uint16_t, int16_t, D & ~1023 ? ~D >> 31 & 1023 : D)

// CHECK-LABEL: nearlyClamp:
// X86:         vpcmp
// NEON:        cm
IDIOM(nearlyClamp, uint8_t, int16_t, X < -1 ? 0 : X > 255 ? 255 : X)

// CHECK-LABEL: meanUp:
// X86:         vpavgb
// NEON:        urhadd
IDIOM(meanUp, uint8_t, uint8_t, (X + Y + 1) / 2)

// CHECK-LABEL: meanUpByBits:
// X86:         vpavgb
// NEON:        urhadd
IDIOM(meanUpByBits, uint8_t, uint8_t, (X | Y) - ((X ^ Y) >> 1))

// CHECK-LABEL: meanOfMeans:
// X86:         vpavgb
// NEON:        urhadd
IDIOM(meanOfMeans, uint8_t, uint8_t,
      (((X + Y + 1) >> 1) + (((X ^ 85) + Y + 1) >> 1) + 1) >> 1)

// CHECK-LABEL: meanDown:
// X86:         vpaddb
// NEON:        uhadd
IDIOM(meanDown, uint8_t, uint8_t, (X & Y) + ((X ^ Y) >> 1))

// CHECK-LABEL: roundedShift:
// X86:         vpsrlw
// NEON:        rshrn
IDIOM(roundedShift, uint8_t, uint8_t, (3 * X + Y + 2) >> 2)

// CHECK-LABEL: distanceByTest:
// X86:         vpminub
// NEON:        uabd
IDIOM(distanceByTest, uint8_t, uint8_t, X > Y ? X - Y : Y - X)

// CHECK-LABEL: distanceBySign:
// X86:         vpminub
// NEON:        uabd
IDIOM(distanceBySign, uint8_t, uint8_t, (D ^ (D >> 31)) - (D >> 31))

// CHECK-LABEL: distanceByExtremes:
// X86:         vpminub
// NEON:        uabd
IDIOM(distanceByExtremes, uint8_t, uint8_t, (X > Y ? X : Y) - (X < Y ? X : Y))

// CHECK-LABEL: highProduct:
// X86:         vpmulhw
// NEON:        smull
IDIOM(highProduct, int16_t, int16_t, X *Y >> 16)

// CHECK-LABEL: roundedProduct:
// X86:         vpmulhrsw
// NEON:        smull
IDIOM(roundedProduct, int16_t, int16_t, (X * Y + 16384) >> 15)

// CHECK-LABEL: pairOfProducts:
// X86:         vpmaddwd
// NEON:        smlal
IDIOM(pairOfProducts, int16_t, int16_t, (X * 83 + Y * -36 + 64) >> 7)

// CHECK-LABEL: quantized:
// X86:         vpabsw
// NEON:        {{abs|saba}}
IDIOM(quantized, int16_t, int16_t,
      X > 0 ? (X + 9u) * (uint16_t)Y >> 16 : -((9u - X) * (uint16_t)Y >> 16))

// CHECK-LABEL: weighted:
// X86:         vpmullw
// NEON:        {{mla|mul}} v{{[0-9]+}}.8h
IDIOM(weighted, uint8_t, uint8_t, clip((X * K + Y * (64 - K) + 32) >> 6))

// CHECK-LABEL: scaled:
// X86:         vpmullw
// NEON:        .8h
IDIOM(scaled, int16_t, uint8_t, (X * K + 3) >> (K & 31))

// CHECK-LABEL: threshold:
// X86:         vpcmpgtw
// NEON:        cm{{.*}}.8h
IDIOM(threshold, uint8_t, uint8_t, D > K * 2 - 1 ? X : Y)

// CHECK-LABEL: unsignedThreshold:
// X86-NOT:     vpcmp{{..}}d
// X86:         vpblendvb
IDIOM(unsignedThreshold, uint8_t, uint8_t, (unsigned)(X + Y) < K * 2 ? X : Y)

// CHECK-LABEL: pairOfBytes:
// X86:         vpmaddubsw
IDIOM(pairOfBytes, int16_t, uint8_t, X * 127 - Y * 123)

// CHECK-LABEL: pairOfUnsignedShorts:
// X86:         vpmaddwd
IDIOM(pairOfUnsignedShorts, uint16_t, uint16_t, (X * 3001 - Y * (int8_t)K) >> 9)

int main(void) {}
