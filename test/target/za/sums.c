// Sums of outer products give in ZA what plain loops give.
// DEFINE: %{check} = -Wall -Werror -march=armv9.2-a+sve2+sme+sme-f64f64
// RUN: %run-everywhere %s --targets=sme --levels=2 %{check}

// Smaller tiles are quicker to compile. They are also right on a machine with
// longer registers.
// RUN: %cc %{neon} %{check} -DEDGE=4 -O0 -fno-length-versions -static %s -o %t \
// RUN:   -Rpass=ripple -Rpass-missed=ripple 2>&1 | grep ZA > %t.remarks
// RUN: FileCheck %s --implicit-check-not=ZA < %t.remarks
// RUN: %if runs-sme %{ %python %root/test/runtime/Inputs/at_each_length.py sme %t %}

#include "Inputs/lanes.h"

// CHECK: summed this outer product of shape 8x8 in 4 tiles of ZA
TEST(
    plain, Full, Full, if (INSIDE) {
      float Sum = 0;
      EACH_K Sum += A_(K, Y) * B_(K, X);
      C_(Y, X) = Sum;
    })

// CHECK: of shape 7x5 in 4 tiles of ZA
TEST(
    ragged, Full - 1, EDGE + 1, if (INSIDE) {
      float Sum = 2 * C_(Y, X);
      EACH_K Sum -= B_(K, X) * A_(K, Y);
      C_(Y, X) = Sum;
    })

// CHECK: of shape 3x2 in 1 tile of ZA
TEST(
    small, 3, 2, if (INSIDE) {
      float Sum = (float)X;
      EACH_K Sum = fmaf(-A_(K, Y), 2 * B_(K, X), Sum);
      C_(Y, X) += Sum;
    })

// CHECK: of shape 4x16 in 4 tiles of ZA
TEST(
    tall, EDGE, 4 * EDGE, if (INSIDE) {
      _Pragma("clang fp contract(fast)") float Sum = (float)Y;

      EACH_K {
        float Product = A_(K, Y) * B_(K, X);
        Sum = Product + Sum;
      }
      C_(Y, X) = Sum;
    })

// Only the lanes under the conditions change, and the rest are kept.
// CHECK: of shape 8x8 in 4 tiles of ZA
TEST(conditional, Full, Full, {
  float Sum = 1;
  EACH_K if (INSIDE && A_(K, Y) > -2 && B_(K, X) < 3 && K != 2) Sum +=
      A_(K, Y) * B_(K, X);
  if (INSIDE)
    C_(Y, X) = Sum;
})

// CHECK: of shape 8x8 in 4 tiles of ZA
TEST(triangular, Full, Full, {
  float Sum = -1;
  if (INSIDE)
    for (size_t K = 0; K < J.K && K < Y; ++K)
      Sum += A_(K, Y) * B_(K, X);
  if (INSIDE && X <= Y)
    C_(Y, X) = Sum;
})

// The mask of an `or` is no longer a count of rows, but the load's still is.
// CHECK: of shape 8x8 in 4 tiles of ZA
TEST(
    either, Full, Full, if (INSIDE) {
      float Sum = C_(Y, X);
      if (Y < 3 || J.K == 5)
        EACH_K Sum += A_(K, Y) * B_(K, X);
      C_(Y, X) = Sum;
    })

// CHECK-COUNT-2: of shape 8x4 in 2 tiles of ZA
TEST(
    twoSums, Full, EDGE, if (INSIDE) {
      float Even = 0, Odd = 3;
      EACH_K if (K % 2) Odd += A_(K, Y) * B_(K, X);
      else Even -= A_(K, Y) * B_(K, X);
      C_(Y, X) = Even * Odd;
    })

// CHECK-COUNT-3: of shape 8x8 in 4 tiles of ZA
// CHECK: not summed in ZA: the loop has several ways out
TEST(
    severalLoops, Full, Full, if (INSIDE) {
      float Sum = 0;
      for (size_t Outer = 0; Outer < J.K; ++Outer) {
        Sum += A_(Outer, Y) * B_(0, X);
        for (size_t K = 0; K < Outer; ++K)
          Sum += A_(K, Y) * B_(Outer, X);
      }
      EACH_K Sum -= A_(K, Y) * B_(K, X);
      float Middle = Sum;
      Sum *= 2;
      EACH_K {
        Sum += A_(K, Y) * B_(K, X);
        if (K == 3)
          break;
      }
      C_(Y, X) = Sum - Middle;
    })

// The outer loop reads the sum, so the inner one has it.
// CHECK: of shape 8x8 in 4 tiles of ZA
TEST(
    readBetween, Full, Full, if (INSIDE) {
      float Sum = 0;
      for (size_t Round = 0; Round < J.K; ++Round) {
        EACH_K Sum += A_(K, Y) * B_(Round, X);
        C_(Y, X) -= Sum;
      }
    })

// CHECK: of shape 8x8 in 4 tiles of ZA
TEST(epilogue, Full, Full, {
  float Sum = 0;
  if (INSIDE)
    EACH_K Sum += A_(K, Y) * B_(K, X);
  if (INSIDE && J.K > 0) {
    Sum += A_(0, Y) + B_(0, X);
    if (J.K > 3)
      Sum += 3 * C_(Y, X);
    if (A_(0, Y) != 1)
      C_(Y, X) = Sum < 0 ? C_(Y, X) : fminf(Sum, 20);
  }
})

// CHECK: of shape 4x8 in 8 tiles of ZA
TEST(
    doubles, EDGE, Full, if (INSIDE) {
      double Sum = C_(Y, X) + 0x1p40;
      EACH_K Sum += (double)A_(K, Y) * B_(K, X);
      C_(Y, X) = Sum - 0x1p40;
    })

// CHECK-COUNT-4: of shape 8x4 in 2 tiles of ZA
#define BYTE(Type, Value) (Type)(50 * (int)(Value))
TEST(
    bytes, Full, EDGE, if (INSIDE) {
      int Sum = 7;
      EACH_K {
        Sum += BYTE(int8_t, A_(K, Y)) * BYTE(int8_t, B_(K, X));
        Sum -= BYTE(uint8_t, A_(K, Y)) * BYTE(int8_t, B_(0, X));
        Sum += BYTE(uint8_t, B_(K, X)) * BYTE(int8_t, A_(0, Y));
        Sum = BYTE(uint8_t, A_(K, Y)) * BYTE(uint8_t, B_(K, X)) + Sum;
      }
      C_(Y, X) = Sum;
    })

// LLVM 22 would turn ZA off just before the last test of a row, and lose it.
TEST(unused, 4, 5, if (INSIDE) C_(Y, X) += (float)Y;)

// All the lanes load before any stores, though the rows overlap.
// CHECK: of shape 8x8 in 4 tiles of ZA
__arm_new("za") KERNEL
    static void shiftRows(const float *A, size_t Count, float *C) {
  ripple_block_t Block = ripple_set_block_shape(0, Full, Full);
  size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  float Sum = 0;
  for (size_t K = 0; K < Count; ++K)
    Sum += A[Y] * A[X];
  C[(Y + 1) * Full + X] = C[Y * Full + X] + Sum;
}

// A call may use ZA itself, and a reduction needs the whole block.
// CHECK: of shape 8x8 in 4 tiles of ZA
__arm_new("za") KERNEL static float total(const float *A, float *C) {
  ripple_block_t Block = ripple_set_block_shape(0, Full, Full);
  size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  static void (*volatile Other)(const float *, size_t, float *) = shiftRows;
  float Sum = 0;
  for (size_t K = 0; K < 3; ++K) {
    Sum += A[Y] * A[X];
    Other(A, K, C);
  }
  return ripple_reduceadd(3, Sum);
}

int main(void) {
  float *A = randomFloats(Full), *C = randomFloats((Full + 1) * Full);
  float Before[Full * Full], SumOfA = 0;
  __builtin_memcpy(Before, C, sizeof Before);
  shiftRows(A, 2, C);
  for (size_t I = 0; I < Full * Full; ++I)
    CHECK_EQ(C[Full + I], Before[I] + 2 * A[I / Full] * A[I % Full]);
  for (size_t I = 0; I < Full; ++I)
    SumOfA += A[I];
  CHECK_EQ(total(A, C), 3 * SumOfA * SumOfA);
}
