/// \file
/// Three kernels for RISC-V V, each with intrinsics, in Ripple and as plain
/// loops. Each is counted, and its results are checked.

#include "check.h"
#include "count.h"

#include <ripple.h>
#include <riscv_vector.h>
#include <string.h>

typedef float Kernel(size_t Rows, size_t Count, const float *Matrix,
                     const float *X, float *Y);

#define DEFINE(Name)                                                           \
  KERNEL float Name(size_t Rows, size_t Count, const float *Matrix,            \
                    const float *X, float *Y)

DEFINE(gemvByHand) {
  for (size_t J = 0, Step = 0; J < Count; J += Step) {
    Step = __riscv_vsetvl_e32m8(Count - J);
    vfloat32m8_t Sum = __riscv_vfmv_v_f_f32m8(0, Step);
    for (size_t K = 0; K < Rows; ++K)
      Sum = __riscv_vfmacc(
          Sum, X[K], __riscv_vle32_v_f32m8(Matrix + K * Count + J, Step), Step);
    __riscv_vse32(Y + J, Sum, Step);
  }
  return 0;
}

DEFINE(dotByHand) {
  size_t All = __riscv_vsetvlmax_e32m8();
  vfloat32m8_t Sum = __riscv_vfmv_v_f_f32m8(0, All);
  for (size_t Step = 0; Count != 0; Count -= Step, X += Step, Y += Step) {
    Step = __riscv_vsetvl_e32m8(Count);
    Sum = __riscv_vfmacc_tu(Sum, __riscv_vle32_v_f32m8(X, Step),
                            __riscv_vle32_v_f32m8(Y, Step), Step);
  }
  return __riscv_vfmv_f(
      __riscv_vfredusum(Sum, __riscv_vfmv_s_f_f32m1(0, 1), All));
}

DEFINE(condByHand) {
  for (size_t Step = 0; Count != 0; Count -= Step, X += Step, Y += Step) {
    Step = __riscv_vsetvl_e32m8(Count);
    vfloat32m8_t Terms = __riscv_vle32_v_f32m8(X, Step);
    vbool4_t Positive = __riscv_vmfgt(Terms, 0, Step);
    __riscv_vse32(Positive, Y,
                  __riscv_vfadd(__riscv_vle32(Positive, Y, Step), Terms, Step),
                  Step);
  }
  return 0;
}

#define LOOPS(Kind, Spread, Total)                                             \
  DEFINE(gemv##Kind) {                                                         \
    Spread for (size_t J = 0; J < Count; ++J) {                                \
      float Sum = 0;                                                           \
      for (size_t K = 0; K < Rows; ++K)                                        \
        Sum += X[K] * Matrix[K * Count + J];                                   \
      Y[J] = Sum;                                                              \
    }                                                                          \
    return 0;                                                                  \
  }                                                                            \
  DEFINE(dot##Kind) {                                                          \
    _Pragma("clang fp reassociate(on)") float Sum = 0;                         \
    Spread for (size_t I = 0; I < Count; ++I) Sum += X[I] * Y[I];              \
    return Total;                                                              \
  }                                                                            \
  DEFINE(cond##Kind) {                                                         \
    Spread for (size_t I = 0; I < Count; ++I) if (X[I] > 0) Y[I] += X[I];      \
    return 0;                                                                  \
  }

#define SPREAD                                                                 \
  ripple_block_t Block =                                                       \
      ripple_set_block_shape(0, 4 * ripple_native_lanes(float));               \
  ripple_parallel(Block, 0);

LOOPS(InRipple, SPREAD, ripple_reduceadd(1, Sum))
LOOPS(Plain, , Sum)

/// Small whole numbers, whose sums are exact in any order.
static float *numbers(size_t Count) {
  float *Values = GUARDED(float, Count);
  for (size_t I = 0; I < Count; ++I)
    Values[I] = randomInt(-3, 3);
  return Values;
}

static void measure(size_t Rows, size_t Count, Kernel *volatile Kernels[3]) {
  float *Matrix = numbers(Rows * Count), *X = numbers(Rows ? Rows : Count);
  float *Before = numbers(Count), *Y[3], Results[3];
  for (int I = 0; I < 3; ++I) {
    Y[I] = memcpy(numbers(Count), Before, Count * sizeof(float));
    COUNTED(Results[I] = Kernels[I](Rows, Count, Matrix, X, Y[I]));
    CHECK_EQ(Results[I], Results[0]);
    CHECK_ARRAY_EQ(Y[I], Y[0], Count);
  }
}

int main(void) {
  measure(256, 250, (Kernel *volatile[]){gemvByHand, gemvInRipple, gemvPlain});
  measure(0, 4099, (Kernel *volatile[]){dotByHand, dotInRipple, dotPlain});
  measure(0, 4099, (Kernel *volatile[]){condByHand, condInRipple, condPlain});
}
