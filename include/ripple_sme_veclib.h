/// \file
/// Arm's Scalable Matrix Extension, as one accumulator `acc[row][column]` of
/// 32x32 elements of 32 bits. Compile with
///
///     -march=armv9.2-a+sve2+sme -msve-streaming-vector-bits=512
///
/// and call from a function that is `__arm_new("za") __arm_locally_streaming`.
///
/// The functions have no bodies. A call becomes one of the vector candidates in
/// the second half of this file, which the compiler treats like any others.

#ifndef LANEWISE_RIPPLE_SME_VECLIB_H
#define LANEWISE_RIPPLE_SME_VECLIB_H

#ifndef __ARM_FEATURE_SME
#error                                                                         \
    "<ripple_sme_veclib.h> needs a target with SME, such as -march=armv9.2-a+sve2+sme"
#endif

#include <arm_sme.h>
#include <ripple.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Whether this machine's streaming vectors have the 512 bits that the rest of
/// the library needs.
static inline bool
verify_ripple_sme_api_fixed_vscale(void) __arm_streaming_compatible {
  // The compiler would answer svcntsb() from its flags.
  uint64_t __bytes;
  __asm__("rdsvl %0, 1" : "=r"(__bytes));
  return __bytes == 64;
}

/// Clears the accumulator, given a 32x32 block. The result means nothing.
int32_t zeroAccumulator_i32(ripple_block_t) __arm_streaming __arm_out("za");
/// \copydoc zeroAccumulator_i32
float zeroAccumulator_f32(ripple_block_t) __arm_streaming __arm_out("za");

/// `acc[r][c] += x[c]` for every row r, where x has 32 lanes.
void addHorizToAccumulator_i32(int32_t __x) __arm_streaming __arm_inout("za");

/// `acc[r][c] += left[r] * right[c]`. Both operands have 32 lanes along the
/// same dimension; a scalar stands for 32 copies.
void outerProductAccumulate_f32(
    float __left, float __right) __arm_streaming __arm_inout("za");

/// `acc[r][c] += left[4*r + j] * right[4*c + j]` for each j below 4. Both
/// operands have 128 lanes along the same dimension.
void outerProductAccumulate_i8(
    int8_t __left, int8_t __right) __arm_streaming __arm_inout("za");

/// 32 lanes, of which lane c is `acc[row][c]`. The row is from 0 to 31.
int32_t getAccumHorizSlice_i32(ripple_block_t,
                               uint32_t __row) __arm_streaming __arm_in("za");
/// \copydoc getAccumHorizSlice_i32
float getAccumHorizSlice_f32(ripple_block_t,
                             uint32_t __row) __arm_streaming __arm_in("za");

// The accumulator is ZA's four tiles of 16x16:   0 1
//                                                2 3
// so 128 bytes of lanes are a low and a high register.

#define __LANEWISE_HELPER static inline __attribute__((__always_inline__))
#define __LANEWISE_CANDIDATE                                                   \
  __LANEWISE_HELPER __attribute__((ripple_vector_candidate))

typedef int32_t __sme_i32x16 __attribute__((__vector_size__(64)));
typedef int32_t __sme_i32x32 __attribute__((__vector_size__(128)));
typedef float __sme_f32x32 __attribute__((__vector_size__(128)));
typedef int8_t __sme_i8x128 __attribute__((__vector_size__(128)));
typedef int32_t __sme_i32x32x32 __attribute__((__vector_size__(4096)));
typedef float __sme_f32x32x32 __attribute__((__vector_size__(4096)));

#define __LANEWISE_LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define __LANEWISE_HIGH                                                        \
  16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

__attribute__((__error__("the SME library needs "
                         "-msve-streaming-vector-bits=512"))) void
__sme_wrong_length(void) __arm_streaming __arm_preserves("za");

/// Costs nothing if the flags give the length: then the compiler checks the
/// machine against them, once for each function.
__LANEWISE_HELPER void __sme_check(void) __arm_streaming __arm_preserves("za") {
  bool __wrong = svcntb() != 64;
  if (__builtin_constant_p(__wrong) && __wrong)
    __sme_wrong_length();
  if (__wrong)
    __builtin_trap();
}

// C has no cast between a fixed vector and a streaming one. A store and a load
// of exactly one register do the same, and fold away.

__LANEWISE_HELPER svint32_t __sme_low(__sme_i32x32 __x) __arm_streaming {
  __sme_i32x16 __half = __builtin_shufflevector(__x, __x, __LANEWISE_LOW);
  return svld1_s32(svptrue_b32(), (const int32_t *)&__half);
}

__LANEWISE_HELPER svint32_t __sme_high(__sme_i32x32 __x) __arm_streaming {
  __sme_i32x16 __half = __builtin_shufflevector(__x, __x, __LANEWISE_HIGH);
  return svld1_s32(svptrue_b32(), (const int32_t *)&__half);
}

__LANEWISE_HELPER __sme_i32x16
__sme_vector(uint32_t __index) __arm_streaming __arm_in("za") {
  svint8_t __bytes =
      svread_hor_za8_s8_m(svundef_s8(), svptrue_b8(), 0, __index);
  __sme_i32x16 __fixed;
  svst1_s32(svptrue_b32(), (int32_t *)&__fixed, svreinterpret_s32_s8(__bytes));
  return __fixed;
}

__LANEWISE_HELPER __sme_i32x32
__sme_row(uint32_t __row) __arm_streaming __arm_in("za") {
  __sme_check();
  // Naming a tile would take a branch. But row r of tile t is also vector
  // 4*r + t of ZA as a whole, and that index wraps around at 64.
  uint32_t __left = 4 * __row + 2 * (__row / 16);
  // Given a small constant, LLVM 22 may leave the index register unset.
  __asm__("" : "+r"(__left));
  return __builtin_shufflevector(__sme_vector(__left), __sme_vector(__left + 1),
                                 __LANEWISE_LOW, __LANEWISE_HIGH);
}

__LANEWISE_HELPER void __sme_clear(void) __arm_streaming __arm_out("za") {
  __sme_check();
  svzero_za();
}

/// Runs the outer product \p OP for each tile. \p AS gives its element type.
#define __LANEWISE_OUTER_PRODUCT(OP, AS, LEFT, RIGHT)                          \
  do {                                                                         \
    __sme_check();                                                             \
    svbool_t __all = svptrue_b8();                                             \
    __sme_i32x32 __l = (__sme_i32x32)(LEFT), __r = (__sme_i32x32)(RIGHT);      \
    OP(0, __all, __all, AS(__sme_low(__l)), AS(__sme_low(__r)));               \
    OP(1, __all, __all, AS(__sme_low(__l)), AS(__sme_high(__r)));              \
    OP(2, __all, __all, AS(__sme_high(__l)), AS(__sme_low(__r)));              \
    OP(3, __all, __all, AS(__sme_high(__l)), AS(__sme_high(__r)));             \
  } while (0)

__LANEWISE_CANDIDATE __sme_i32x32x32
ripple_ret_t32x32i32_zeroAccumulator_i32(void) __arm_streaming __arm_out("za") {
  __sme_clear();
  __sme_i32x32x32 __nothing = {0};
  return __nothing;
}

__LANEWISE_CANDIDATE __sme_f32x32x32
ripple_ret_t32x32f32_zeroAccumulator_f32(void) __arm_streaming __arm_out("za") {
  __sme_clear();
  __sme_f32x32x32 __nothing = {0};
  return __nothing;
}

__LANEWISE_CANDIDATE void ripple_arg0_t32i32_addHorizToAccumulator_i32(
    __sme_i32x32 __x) __arm_streaming __arm_inout("za") {
  __sme_check();
  svbool_t __all = svptrue_b8();
  svaddha_za32_s32_m(0, __all, __all, __sme_low(__x));
  svaddha_za32_s32_m(1, __all, __all, __sme_high(__x));
  svaddha_za32_s32_m(2, __all, __all, __sme_low(__x));
  svaddha_za32_s32_m(3, __all, __all, __sme_high(__x));
}

__LANEWISE_CANDIDATE void
ripple_ew_arg0_t32f32_arg1_t32f32_outerProductAccumulate_f32(
    __sme_f32x32 __left,
    __sme_f32x32 __right) __arm_streaming __arm_inout("za") {
  __LANEWISE_OUTER_PRODUCT(svmopa_za32_f32_m, svreinterpret_f32, __left,
                           __right);
}

__LANEWISE_CANDIDATE void
ripple_ew_arg0_t128i8_arg1_t128i8_outerProductAccumulate_i8(
    __sme_i8x128 __left,
    __sme_i8x128 __right) __arm_streaming __arm_inout("za") {
  __LANEWISE_OUTER_PRODUCT(svmopa_za32_s8_m, svreinterpret_s8, __left, __right);
}

__LANEWISE_CANDIDATE __sme_i32x32 ripple_pure_ret_t32i32_getAccumHorizSlice_i32(
    uint32_t __row) __arm_streaming __arm_in("za") {
  return __sme_row(__row);
}

__LANEWISE_CANDIDATE __sme_f32x32 ripple_pure_ret_t32f32_getAccumHorizSlice_f32(
    uint32_t __row) __arm_streaming __arm_in("za") {
  return (__sme_f32x32)__sme_row(__row);
}

#undef __LANEWISE_OUTER_PRODUCT
#undef __LANEWISE_HIGH
#undef __LANEWISE_LOW
#undef __LANEWISE_CANDIDATE
#undef __LANEWISE_HELPER

#ifdef __cplusplus
} // extern "C"
#endif

#endif
