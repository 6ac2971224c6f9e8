/// \file
/// Saturating arithmetic and alignment hints. Part of <ripple.h>.

#ifndef LANEWISE_RIPPLE_INTERNAL_LANES_H
#define LANEWISE_RIPPLE_INTERNAL_LANES_H

#include "declare.h"

#define __RIPPLE_SATURATE(T, suffix, function, symbol)                         \
  __RIPPLE_OVERLOAD T function(T x, T y) __RIPPLE_CONSTRUCT(symbol "." suffix);

/// `ripple_add_sat(x, y)` is x + y, clamped to the range of the type of `x`.
__RIPPLE_INTEGERS(__RIPPLE_SATURATE, __ripple_add_sat, "add_sat")
/// `ripple_sub_sat(x, y)` is x - y, clamped likewise.
__RIPPLE_INTEGERS(__RIPPLE_SATURATE, __ripple_sub_sat, "sub_sat")
/// `ripple_shl_sat(x, y)` is x << y, clamped likewise.
__RIPPLE_INTEGERS(__RIPPLE_SATURATE, __ripple_shl_sat, "shl_sat")

/// `ripple_ptr_alignment(p, bytes)` returns `p`, and promises that its first
/// lane is so aligned. `ripple_ptr_alignment_slice(p, bytes, indices...)`
/// promises it of the lane at those indices.
void *__ripple_align(__ripple_pointer p, uint64_t bytes,
                     __RIPPLE_PER_DIMENSION(uint64_t, 0))
    __RIPPLE_CONSTRUCT("align");

#ifdef __cplusplus

#define __RIPPLE_SATURATE_AS_FIRST(name)                                       \
  template <class T>                                                           \
  __RIPPLE_WRAPPER auto ripple_##name(T x,                                     \
                                      typename __ripple_identity<T>::type y)   \
      __RIPPLE_ANY_MODE -> decltype(__ripple_##name(x, y)) {                   \
    return __ripple_##name(x, y);                                              \
  }
/// x + y, clamped to the range of `T`.
__RIPPLE_SATURATE_AS_FIRST(add_sat)
/// x - y, clamped to the range of `T`.
__RIPPLE_SATURATE_AS_FIRST(sub_sat)
/// x << y, clamped to the range of `T`.
__RIPPLE_SATURATE_AS_FIRST(shl_sat)

/// Returns `p`, and promises that the lane at `indices` is aligned to `bytes`.
template <class T, class... Indices>
__RIPPLE_WRAPPER T *
ripple_ptr_alignment_slice(T *p, size_t bytes,
                           Indices... indices) __RIPPLE_ANY_MODE {
  return reinterpret_cast<T *>(__ripple_align(p, bytes, uint64_t(indices)...));
}

/// Returns `p`, and promises that its first lane is aligned to `bytes`.
template <class T>
__RIPPLE_WRAPPER T *ripple_ptr_alignment(T *p, size_t bytes) __RIPPLE_ANY_MODE {
  return ripple_ptr_alignment_slice(p, bytes);
}

#else

// Unlike a cast, the literal warns of a constant that does not fit.
#define ripple_add_sat(x, y) __ripple_add_sat(x, (__RIPPLE_TYPE(x)){y})
#define ripple_sub_sat(x, y) __ripple_sub_sat(x, (__RIPPLE_TYPE(x)){y})
#define ripple_shl_sat(x, y) __ripple_shl_sat(x, (__RIPPLE_TYPE(x)){y})

#define ripple_ptr_alignment_slice(p, ...)                                     \
  ((__RIPPLE_TYPE(p))__ripple_align(p, __RIPPLE_PAD(0, __VA_ARGS__)))
#define ripple_ptr_alignment(p, bytes) ripple_ptr_alignment_slice(p, bytes)

#endif

#endif
