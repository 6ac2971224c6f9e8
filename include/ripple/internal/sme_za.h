/// \file
/// <ripple_sme_veclib.h> on a target with SME. Its functions have no bodies: a
/// call becomes one of these vector candidates, which the compiler treats like
/// any others.

#ifndef LANEWISE_RIPPLE_INTERNAL_SME_ZA_H
#define LANEWISE_RIPPLE_INTERNAL_SME_ZA_H

#include <arm_sme.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

static inline bool
verify_ripple_sme_api_fixed_vscale(void) __arm_streaming_compatible {
  if (!__arm_has_sme())
    return false;
  // The compiler would answer svcntsb() from its flags. Being volatile keeps
  // this behind the test.
  uint64_t __bytes;
  __asm__ __volatile__("rdsvl %0, 1" : "=r"(__bytes));
  return __bytes == 64;
}

// From 512 bits up, the accumulator is the first 16x16 of ZA's tiles:   0 1
//                                                                       2 3
// so 128 bytes of lanes are a low and a high register. A smaller ZA cannot hold
// it, and it is then stored in memory, as on other targets.

#define __LANEWISE_HELPER static inline __attribute__((__always_inline__))
#define __LANEWISE_CANDIDATE                                                   \
  __LANEWISE_HELPER __attribute__((ripple_vector_candidate))

typedef int32_t __sme_i32x16 __attribute__((__vector_size__(64)));
typedef int32_t __sme_i32x32 __attribute__((__vector_size__(128)));
typedef float __sme_f32x32 __attribute__((__vector_size__(128)));
typedef _Float16 __sme_f16x64 __attribute__((__vector_size__(128)));
typedef __bf16 __sme_bf16x64 __attribute__((__vector_size__(128)));
typedef int8_t __sme_i8x128 __attribute__((__vector_size__(128)));
typedef int32_t __sme_i32x32x32 __attribute__((__vector_size__(4096)));
typedef float __sme_f32x32x32 __attribute__((__vector_size__(4096)));

#define __LANEWISE_LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define __LANEWISE_HIGH                                                        \
  16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

/// The compiler emits these in place. Each pointer is to 128 bytes.
#define __LANEWISE_STORED(name, ...)                                           \
  void __sme_stored_##name(__VA_ARGS__) __arm_streaming __arm_preserves("za")  \
      __attribute__((__nothrow__))
__LANEWISE_STORED(clear, void);
__LANEWISE_STORED(add_i32, const void *);
__LANEWISE_STORED(product_f32, const void *, const void *);
__LANEWISE_STORED(product_f16, const void *, const void *);
__LANEWISE_STORED(product_bf16, const void *, const void *);
__LANEWISE_STORED(product_i8, const void *, const void *);
__LANEWISE_STORED(row_i32, void *, uint32_t);
__LANEWISE_STORED(row_f32, void *, uint32_t);
__LANEWISE_STORED(column_i32, void *, uint32_t);
__LANEWISE_STORED(column_f32, void *, uint32_t);

/// Like the other tests of the length, this folds in a version for one length.
__LANEWISE_HELPER bool __sme_is_stored(void) __arm_streaming {
  return svcntb() < 64;
}

__LANEWISE_HELPER svbool_t __sme_sixteen(void) __arm_streaming {
  return svcntb() == 64 ? svptrue_b32() : svptrue_pat_b32(SV_VL16);
}

// C has no cast between a fixed vector and a streaming one. A store and a load
// of exactly one register do the same, and fold away.

__LANEWISE_HELPER svint32_t __sme_low(__sme_i32x32 __x) __arm_streaming {
  __sme_i32x16 __half = __builtin_shufflevector(__x, __x, __LANEWISE_LOW);
  return svld1_s32(__sme_sixteen(), (const int32_t *)&__half);
}

__LANEWISE_HELPER svint32_t __sme_high(__sme_i32x32 __x) __arm_streaming {
  __sme_i32x16 __half = __builtin_shufflevector(__x, __x, __LANEWISE_HIGH);
  return svld1_s32(__sme_sixteen(), (const int32_t *)&__half);
}

__LANEWISE_HELPER __sme_i32x32 __sme_join(svint32_t __low,
                                          svint32_t __high) __arm_streaming {
  __sme_i32x16 __first, __second;
  svst1_s32(__sme_sixteen(), (int32_t *)&__first, __low);
  svst1_s32(__sme_sixteen(), (int32_t *)&__second, __high);
  return __builtin_shufflevector(__first, __second, __LANEWISE_LOW,
                                 __LANEWISE_HIGH);
}

/// Given a small constant for a slice, LLVM 22 may leave the index register
/// unset.
__LANEWISE_HELPER uint32_t __sme_opaque(uint32_t __index) __arm_streaming {
  __asm__("" : "+r"(__index));
  return __index;
}

__LANEWISE_HELPER svint32_t
__sme_vector(uint32_t __index) __arm_streaming __arm_in("za") {
  return svreinterpret_s32_s8(
      svread_hor_za8_s8_m(svundef_s8(), svptrue_b8(), 0, __index));
}

__LANEWISE_HELPER __sme_i32x32
__sme_row(uint32_t __row) __arm_streaming __arm_in("za") {
  // Naming a tile would take a branch. But row r of tile t is also vector
  // 4*r + t of ZA as a whole. At 512 bits that index wraps round by itself.
  uint32_t __left = 4 * __row + 2 * (__row / 16);
  __left = __sme_opaque(svcntb() == 64 ? __left : __left % 64);
  return __sme_join(__sme_vector(__left), __sme_vector(__left + 1));
}

#define __LANEWISE_COLUMN(TILE)                                                \
  svread_ver_za32_s32_m(svundef_s32(), svptrue_b32(), TILE, __index)

__LANEWISE_HELPER __sme_i32x32
__sme_column(uint32_t __column) __arm_streaming __arm_in("za") {
  uint32_t __index = __sme_opaque(svcntb() == 64 ? __column : __column % 16);
  if (__column < 16)
    return __sme_join(__LANEWISE_COLUMN(0), __LANEWISE_COLUMN(2));
  return __sme_join(__LANEWISE_COLUMN(1), __LANEWISE_COLUMN(3));
}

__LANEWISE_HELPER void __sme_clear(void) __arm_streaming __arm_out("za") {
  if (__sme_is_stored())
    __sme_stored_clear();
  else
    svzero_za();
}

/// Runs the outer product for each tile.
#define __LANEWISE_OUTER_PRODUCT(STORED, OP, AS, LEFT, RIGHT)                  \
  do {                                                                         \
    if (__sme_is_stored()) {                                                   \
      STORED(&(LEFT), &(RIGHT));                                               \
      break;                                                                   \
    }                                                                          \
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
  if (__sme_is_stored()) {
    __sme_stored_add_i32(&__x);
    return;
  }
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
  __LANEWISE_OUTER_PRODUCT(__sme_stored_product_f32, svmopa_za32_f32_m,
                           svreinterpret_f32, __left, __right);
}

__LANEWISE_CANDIDATE void
ripple_ew_arg0_t64f16_arg1_t64f16_outerProductAccumulate_f16(
    __sme_f16x64 __left,
    __sme_f16x64 __right) __arm_streaming __arm_inout("za") {
  __LANEWISE_OUTER_PRODUCT(__sme_stored_product_f16, svmopa_za32_f16_m,
                           svreinterpret_f16, __left, __right);
}

__LANEWISE_CANDIDATE void
ripple_ew_arg0_t64bf16_arg1_t64bf16_outerProductAccumulate_bf16(
    __sme_bf16x64 __left,
    __sme_bf16x64 __right) __arm_streaming __arm_inout("za") {
  __LANEWISE_OUTER_PRODUCT(__sme_stored_product_bf16, svmopa_za32_bf16_m,
                           svreinterpret_bf16, __left, __right);
}

__LANEWISE_CANDIDATE void
ripple_ew_arg0_t128i8_arg1_t128i8_outerProductAccumulate_i8(
    __sme_i8x128 __left,
    __sme_i8x128 __right) __arm_streaming __arm_inout("za") {
  __LANEWISE_OUTER_PRODUCT(__sme_stored_product_i8, svmopa_za32_s8_m,
                           svreinterpret_s8, __left, __right);
}

#define __LANEWISE_SLICE(KIND, T, INDEX)                                       \
  if (!__sme_is_stored())                                                      \
    return (__sme_##T##x32)__sme_##KIND(INDEX);                                \
  __sme_##T##x32 __slice;                                                      \
  __sme_stored_##KIND##_##T(&__slice, INDEX);                                  \
  return __slice

__LANEWISE_CANDIDATE __sme_i32x32 ripple_pure_ret_t32i32_getAccumHorizSlice_i32(
    uint32_t __row) __arm_streaming __arm_in("za") {
  __LANEWISE_SLICE(row, i32, __row);
}

__LANEWISE_CANDIDATE __sme_f32x32 ripple_pure_ret_t32f32_getAccumHorizSlice_f32(
    uint32_t __row) __arm_streaming __arm_in("za") {
  __LANEWISE_SLICE(row, f32, __row);
}

__LANEWISE_CANDIDATE __sme_i32x32 ripple_pure_ret_t32i32_getAccumVertSlice_i32(
    uint32_t __column) __arm_streaming __arm_in("za") {
  __LANEWISE_SLICE(column, i32, __column);
}

__LANEWISE_CANDIDATE __sme_f32x32 ripple_pure_ret_t32f32_getAccumVertSlice_f32(
    uint32_t __column) __arm_streaming __arm_in("za") {
  __LANEWISE_SLICE(column, f32, __column);
}

#undef __LANEWISE_SLICE
#undef __LANEWISE_OUTER_PRODUCT
#undef __LANEWISE_COLUMN
#undef __LANEWISE_STORED
#undef __LANEWISE_HIGH
#undef __LANEWISE_LOW
#undef __LANEWISE_CANDIDATE
#undef __LANEWISE_HELPER

#ifdef __cplusplus
} // extern "C"
#endif

#endif
