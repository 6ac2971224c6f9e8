// Each outer product that stays out of ZA gets a reason.
// DEFINE: %{compile} = %cc %{neon} -march=armv9.2-a+sve2+sme -S %s -o %t \
// DEFINE:   -fno-length-versions -Rpass-missed=ripple -fno-caret-diagnostics
// RUN: %{compile} 2>&1 | FileCheck %s --implicit-check-not=ZA
// RUN: not grep fmopa %t
// RUN: %{compile} -DFITS 2>&1 | count 0
// RUN: grep fmopa %t
// RUN: %{compile} -DFITS -ffp-contract=off 2>&1 | FileCheck %s --check-prefix=OFF
// RUN: not grep fmopa %t
// RUN: %{compile} -DFITS -ffp-exception-behavior=strict 2>&1 | FileCheck %s --check-prefix=STRICT
// RUN: %{compile} -DFITS -DTWO 2>&1 | FileCheck %s --check-prefix=TWO

// OFF: not summed in ZA: FMOPA rounds once, so write 'fma', or one expression without -ffp-contract=off
// STRICT: not summed in ZA: FMOPA raises no floating-point exceptions
// TWO: not summed in ZA: other sums have taken the tiles

#include <ripple.h>

#define OWNER __arm_new("za") __arm_locally_streaming
#define SUM(Name, Type, Size, ...)                                             \
  void Name(const Type *A, const Type *B, Type *C, int N) {                    \
    ripple_block_t Block = ripple_set_block_shape(0, Size, Size);              \
    size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);                   \
    Type Sum = 0, Other = 0;                                                   \
    for (int K = 0; K < N; ++K) {                                              \
      __VA_ARGS__;                                                             \
    }                                                                          \
    C[Size * Y + X] = Sum + Other;                                             \
  }

#if defined(TWO)
OWNER SUM(two, float, 8, Sum += A[Y] * B[X], Other += B[Y] * A[X])
#elif defined(FITS)
OWNER SUM(fits, float, 8, Sum += A[Y] * B[X])
#else

// CHECK: [[#@LINE+1]]:{{.*}} not summed in ZA: the function is not both streaming and __arm_new("za")
__arm_locally_streaming SUM(unowned, float, 4, Sum += A[Y] * B[X])

    void share(void) __arm_streaming __arm_inout("za");
// CHECK: not summed in ZA: the function has another use for ZA
OWNER SUM(shared, float, 4, Sum += A[Y] * B[X], share())

    // CHECK: not summed in ZA: shape 9x9 does not fit 4 tiles of 4x4, at a streaming length of 128 bits
    OWNER SUM(large, float, 9, Sum += A[Y] * B[X])

    // CHECK: not summed in ZA: double needs +sme-f64f64
    OWNER SUM(doubles, double, 2, Sum += A[Y] * B[X])

    // CHECK: not summed in ZA: ZA sums products of float, of double, or of bytes
    OWNER SUM(words, int, 4, Sum += A[Y] * B[X])

    // CHECK: not summed in ZA: the loop does something else with the sum
    OWNER SUM(read, float, 4, Sum += A[Y] * B[X], Other += Sum)

    // CHECK: not summed in ZA: the loop does something else with the sum
    OWNER
    SUM(undone, float, 4, float New = Sum + A[Y] * B[X]; if (A[K]) Sum = New)

    // CHECK: not summed in ZA: it is under a condition that is not one on rows and one on columns
    OWNER SUM(diagonal, float, 4, if (X <= Y) Sum += A[Y] * B[X])

#endif
