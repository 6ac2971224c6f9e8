// Each function of the SME library against its definition, in C and in C++.
// REQUIRES: recent-qemu
// RUN: %run-everywhere %s --targets=every-sme -Wall -Wextra -Werror
// RUN: %run-everywhere %s --targets=x86,neon,sve256 --levels=2 -Wextra -Werror
// RUN: %run-everywhere %s --targets=avx512 --levels=2 -march=native
// RUN: %run-everywhere %s --targets=sve128 --levels=2 -march=armv8.2-a+dotprod
// RUN: %run-everywhere %s --targets=streaming --levels=2,s -Wall -Werror
// RUN: cp %s %t.cpp
// RUN: %run-everywhere %t.cpp --targets=avx2,sme --levels=0 -Wall -Werror

#include "check.h"
#include <ripple/ripple_sme_veclib.h>

/// An operand of 32 lanes, a scalar, a short one and a long one.
__arm_new("za") KERNEL
    static void floats(const float *L, const float *R, float *Out) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t Lane = ripple_id(Tile, 0);
  size_t Short = ripple_id(ripple_set_block_shape(0, 5), 0);
  size_t Long = ripple_id(ripple_set_block_shape(0, 64), 0);
  outerProductAccumulate_f32(L[Lane], L[Lane]);
  zeroAccumulator_f32(Tile);
  outerProductAccumulate_f32(L[Lane], R[Lane]);
  outerProductAccumulate_f32(3, R[Lane]);
  outerProductAccumulate_f32(L[Short], R[Short]);
  outerProductAccumulate_f32(L[Long], R[Long]);
  for (unsigned Row = 0; Row < 32; ++Row)
    if (Lane != Row)
      Out[32 * Row + Lane] = getAccumHorizSlice_f32(Tile, Row);
}

__arm_new("za") KERNEL static void integers(const int8_t *L, const int8_t *R,
                                            const int32_t *Bias, int32_t *Out) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t Lane = ripple_id(Tile, 0);
  size_t Byte = ripple_id(ripple_set_block_shape(0, 128), 0);
  addHorizToAccumulator_i32(Bias[Lane]);
  zeroAccumulator_i32(Tile);
  addHorizToAccumulator_i32(Bias[Lane]);
  outerProductAccumulate_i8(L[Byte], R[Byte]);
  for (unsigned I = 0; I < 32; ++I) {
    Out[32 * I + Lane] = getAccumHorizSlice_i32(Tile, I);
    Out[32 * (32 + I) + Lane] = getAccumVertSlice_i32(Tile, I);
  }
}

/// Gives the transpose, without its diagonal.
__arm_new("za") KERNEL
    static void halves(const _Float16 *Half, const __bf16 *Brain, float *Out) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t Lane = ripple_id(Tile, 0);
  size_t Wide = ripple_id(ripple_set_block_shape(0, 64), 0);
  zeroAccumulator_f32(Tile);
  outerProductAccumulate_f16(Half[Wide], Half[64 + Wide]);
  outerProductAccumulate_bf16(Brain[Wide], Brain[64 + Wide]);
  outerProductAccumulate_f16(2, Half[Wide]);
  outerProductAccumulate_bf16(Brain[Wide], 3);
  for (unsigned Col = 0; Col < 32; ++Col)
    if (Lane != Col)
      Out[32 * Col + Lane] = getAccumVertSlice_f32(Tile, Col);
}

/// A slice that is known at compile time takes another way through the back end.
__arm_new("za") KERNEL static void constantRow(float *Values) {
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t Lane = ripple_id(Tile, 0);
  outerProductAccumulate_f32(Values[Lane], Values[Lane]);
  Values[Lane] = getAccumHorizSlice_f32(Tile, 2) +
                 getAccumVertSlice_f32(Tile, 1) +
                 getAccumVertSlice_f32(Tile, 19);
}

static void checkConstantRow(void) {
  float *Values = GUARDED(float, 32);
  for (int I = 0; I < 32; ++I)
    Values[I] = I + 1;
  constantRow(Values);
  for (int I = 0; I < 32; ++I)
    CHECK_EQ(Values[I], (3.0F + 2 + 20) * (I + 1));
}

static void checkFloats(void) {
  float *L = GUARDED(float, 64), *R = GUARDED(float, 64);
  float *Out = GUARDED(float, 1024);
  for (int I = 0; I < 64; ++I) {
    L[I] = randomInt(-99, 99);
    R[I] = randomInt(-99, 99);
  }
  floats(L, R, Out);
  for (int Row = 0; Row < 32; ++Row)
    for (int Col = 0; Col < 32; ++Col) {
      int Times = Row < 5 && Col < 5 ? 3 : 2;
      float Want = (Times * L[Row] + 3) * R[Col] + L[32 + Row] * R[32 + Col];
      CHECK_EQ(Out[32 * Row + Col], Row == Col ? 0 : Want);
    }
}

static void checkIntegers(void) {
  int8_t *L = GUARDED(int8_t, 128), *R = GUARDED(int8_t, 128);
  int32_t *Bias = GUARDED(int32_t, 32), *Out = GUARDED(int32_t, 2048);
  for (int I = 0; I < 128; ++I) {
    L[I] = randomInt(-128, 127);
    R[I] = randomInt(-128, 127);
    Bias[I / 4] = randomInt(-99999, 99999);
  }
  integers(L, R, Bias, Out);
  for (int Row = 0; Row < 32; ++Row)
    for (int Col = 0; Col < 32; ++Col) {
      int32_t Want = Bias[Col];
      for (int J = 0; J < 4; ++J)
        Want += L[4 * Row + J] * R[4 * Col + J];
      CHECK_EQ(Out[32 * Row + Col], Want);
      CHECK_EQ(Out[32 * (32 + Col) + Row], Want);
    }
}

static void checkHalves(void) {
  _Float16 *Half = GUARDED(_Float16, 128);
  __bf16 *Brain = GUARDED(__bf16, 128);
  float *Out = GUARDED(float, 1024), H[128], B[128];
  // The products need more bits than either narrow type has.
  for (int I = 0; I < 128; ++I) {
    Half[I] = H[I] = randomInt(-999, 999);
    B[I] = randomInt(-255, 255);
    __builtin_memcpy(&Brain[I], (char *)&B[I] + 2, 2);
  }
  halves(Half, Brain, Out);
  for (int Row = 0; Row < 32; ++Row)
    for (int Col = 0; Col < 32; ++Col) {
      float Want = 0;
      for (int L = 2 * Row, R = 2 * Col; L < 2 * Row + 2; ++L, ++R)
        Want += H[L] * H[64 + R] + B[L] * B[64 + R] + 2 * H[R] + B[L] * 3;
      CHECK_EQ(Out[32 * Col + Row], Row == Col ? 0 : Want);
    }
}

int main(void) {
#ifdef __ARM_FEATURE_SME
  CHECK_EQ(verify_ripple_sme_api_fixed_vscale(), svcntsb() == 64);
#else
  CHECK(verify_ripple_sme_api_fixed_vscale());
#endif
  checkConstantRow();
  checkFloats();
  checkIntegers();
  checkHalves();
}
