/// \file
/// <ripple_sme_veclib.h> on a target without SME. The compiler has these vector
/// candidates built in.

#ifndef LANEWISE_RIPPLE_INTERNAL_SME_PORTABLE_H
#define LANEWISE_RIPPLE_INTERNAL_SME_PORTABLE_H

#ifdef __cplusplus
extern "C" {
#endif

static inline bool
verify_ripple_sme_api_fixed_vscale(void) __arm_streaming_compatible {
  return true;
}

#define __LANEWISE_LANES(T, count)                                             \
  T __attribute__((__vector_size__((count) * sizeof(T))))
#define __LANEWISE_BUILT_IN                                                    \
  __attribute__((ripple_vector_candidate, __error__("this is built in")))

#define __LANEWISE_ACCESS(T, suffix)                                           \
  __LANEWISE_BUILT_IN __LANEWISE_LANES(T, 1024)                                \
      ripple_ret_t32x32##suffix##_zeroAccumulator_##suffix(void);              \
  __LANEWISE_BUILT_IN __LANEWISE_LANES(T, 32)                                  \
      ripple_pure_getAccumHorizSlice_##suffix(uint32_t);                       \
  __LANEWISE_BUILT_IN __LANEWISE_LANES(T, 32)                                  \
      ripple_pure_getAccumVertSlice_##suffix(uint32_t);

#define __LANEWISE_PRODUCT(T, suffix)                                          \
  __LANEWISE_BUILT_IN void ripple_ew_outerProductAccumulate_##suffix(          \
      __LANEWISE_LANES(T, 128 / sizeof(T)),                                    \
      __LANEWISE_LANES(T, 128 / sizeof(T)));

__LANEWISE_ACCESS(int32_t, i32)
__LANEWISE_ACCESS(float, f32)
__LANEWISE_PRODUCT(float, f32)
#if __has_Float16__ && __has_bf16__
__LANEWISE_PRODUCT(_Float16, f16)
__LANEWISE_PRODUCT(__bf16, bf16)
#endif
__LANEWISE_PRODUCT(int8_t, i8)
__LANEWISE_BUILT_IN void
    ripple_addHorizToAccumulator_i32(__LANEWISE_LANES(int32_t, 32));

#undef __LANEWISE_PRODUCT
#undef __LANEWISE_ACCESS
#undef __LANEWISE_BUILT_IN
#undef __LANEWISE_LANES

#ifdef __cplusplus
} // extern "C"
#endif

#endif
