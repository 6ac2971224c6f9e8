/// \file
/// The functions that give a value another shape. Part of <ripple.h>.

#ifndef LANEWISE_RIPPLE_INTERNAL_SHAPES_H
#define LANEWISE_RIPPLE_INTERNAL_SHAPES_H

#include "blocks.h"

#define __RIPPLE_BROADCAST(T, suffix, function)                                \
  __RIPPLE_OVERLOAD T function(ripple_block_t block, uint64_t dims, T x)       \
      __RIPPLE_CONSTRUCT("broadcast." suffix);
#define __RIPPLE_SLICE(T, suffix, function)                                    \
  __RIPPLE_OVERLOAD T function(T x, __RIPPLE_PER_DIMENSION(int64_t, -1))       \
      __RIPPLE_CONSTRUCT("slice." suffix);
#define __RIPPLE_STACK(T, suffix, function)                                    \
  __RIPPLE_OVERLOAD T function(ripple_block_t block, T first, ...)             \
      __RIPPLE_CONSTRUCT("stack." suffix);
#define __RIPPLE_RESHAPE(T, suffix, function)                                  \
  __RIPPLE_OVERLOAD T function(ripple_block_t block, T x)                      \
      __RIPPLE_CONSTRUCT("reshape." suffix);
#define __RIPPLE_REINTERP(T, suffix, U, to, function)                          \
  __RIPPLE_OVERLOAD U function(ripple_block_t block, T x)                      \
      __RIPPLE_CONSTRUCT("reinterp." to "_from_" suffix);

/// `ripple_broadcast(block, dims, x)` repeats `x` to the extent of `block`
/// along `dims`. `ripple_broadcast_ptr` does so for a pointer.
__RIPPLE_NUMBERS(__RIPPLE_BROADCAST, ripple_broadcast)
void *__ripple_broadcast_ptr(ripple_block_t block, uint64_t dims,
                             __ripple_pointer p)
    __RIPPLE_CONSTRUCT("broadcast.ptr");

/// `ripple_slice(x, indices...)` takes a constant per dimension: a position to
/// pick, or -1 to keep the dimension. `ripple_slice_ptr` slices a pointer.
__RIPPLE_NUMBERS(__RIPPLE_SLICE, ripple_slice)
void *__ripple_slice_ptr(__ripple_pointer p,
                         __RIPPLE_PER_DIMENSION(int64_t, -1))
    __RIPPLE_CONSTRUCT("slice.ptr");

/// `ripple_stack(block, x0, x1, ...)` has the shape of `block`, with xk at
/// position k of its last dimension.
__RIPPLE_NUMBERS(__RIPPLE_STACK, __ripple_stack)

/// `ripple_reshape(block, x)` is `x` in flat order, with the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_RESHAPE, ripple_reshape)

/// The bits of all the lanes of `x`, as `int8_t` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, int8_t, "s8", ripple_reinterp_i8)
/// The bits of all the lanes of `x`, as `uint8_t` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, uint8_t, "u8", ripple_reinterp_u8)
/// The bits of all the lanes of `x`, as `int16_t` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, int16_t, "s16", ripple_reinterp_i16)
/// The bits of all the lanes of `x`, as `uint16_t` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, uint16_t, "u16", ripple_reinterp_u16)
/// The bits of all the lanes of `x`, as `int32_t` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, int32_t, "s32", ripple_reinterp_i32)
/// The bits of all the lanes of `x`, as `uint32_t` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, uint32_t, "u32", ripple_reinterp_u32)
/// The bits of all the lanes of `x`, as `int64_t` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, int64_t, "s64", ripple_reinterp_i64)
/// The bits of all the lanes of `x`, as `uint64_t` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, uint64_t, "u64", ripple_reinterp_u64)
#if __has_Float16__
/// The bits of all the lanes of `x`, as `_Float16` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, _Float16, "f16", ripple_reinterp_f16)
#endif
#if __has_bf16__
/// The bits of all the lanes of `x`, as `__bf16` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, __bf16, "bf16", ripple_reinterp_bf16)
#endif
/// The bits of all the lanes of `x`, as `float` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, float, "f32", ripple_reinterp_f32)
/// The bits of all the lanes of `x`, as `double` in the shape of `block`.
__RIPPLE_NUMBERS(__RIPPLE_REINTERP, double, "f64", ripple_reinterp_f64)

#ifdef __cplusplus

/// Repeats `x` to the extent of `block` along `Dims`.
template <uint64_t Dims, class T>
__RIPPLE_WRAPPER auto ripple_broadcast(ripple_block_t block,
                                       T x) __RIPPLE_ANY_MODE
    -> decltype(ripple_broadcast(block, Dims, x)) {
  return ripple_broadcast(block, Dims, x);
}

/// Repeats `p` to the extent of `block` along `dims`.
template <class T>
__RIPPLE_WRAPPER T *ripple_broadcast_ptr(ripple_block_t block, uint64_t dims,
                                         T *p) __RIPPLE_ANY_MODE {
  return reinterpret_cast<T *>(
      __ripple_broadcast_ptr(block, dims, __ripple_pointer(p)));
}

/// Repeats `p` to the extent of `block` along `Dims`.
template <uint64_t Dims, class T>
__RIPPLE_WRAPPER T *ripple_broadcast_ptr(ripple_block_t block,
                                         T *p) __RIPPLE_ANY_MODE {
  return ripple_broadcast_ptr(block, Dims, p);
}

/// Picks a position of `x` in each dimension, or keeps it for -1.
template <int64_t First, int64_t... Rest, class T>
__RIPPLE_WRAPPER auto ripple_slice(T x) __RIPPLE_ANY_MODE
    -> decltype(ripple_slice(x, First)) {
  return ripple_slice(x, First, Rest...);
}

/// Picks a position of `p` in each dimension, or keeps it for -1.
template <class T, class... Indices>
__RIPPLE_WRAPPER T *ripple_slice_ptr(T *p,
                                     Indices... indices) __RIPPLE_ANY_MODE {
  return reinterpret_cast<T *>(
      __ripple_slice_ptr(__ripple_pointer(p), int64_t(indices)...));
}

/// Picks a position of `p` in each dimension, or keeps it for -1.
template <int64_t First, int64_t... Rest, class T>
__RIPPLE_WRAPPER T *ripple_slice_ptr(T *p) __RIPPLE_ANY_MODE {
  return ripple_slice_ptr(p, First, Rest...);
}

/// The values side by side, along the last dimension of `block`.
template <class T, class... Rest>
__RIPPLE_WRAPPER auto ripple_stack(ripple_block_t block, T first,
                                   Rest... rest) __RIPPLE_ANY_MODE
    -> decltype(__ripple_stack(block, first)) {
  return __ripple_stack(block, first, static_cast<T>(rest)...);
}

template <size_t Bytes> struct __ripple_bits;
#define __RIPPLE_BITS(bits)                                                    \
  template <> struct __ripple_bits<(bits) / 8> {                               \
    template <class T>                                                         \
    static __RIPPLE_WRAPPER uint##bits##_t __of(ripple_block_t block,          \
                                                T x) __RIPPLE_ANY_MODE {       \
      return ripple_reinterp_u##bits(block, x);                                \
    }                                                                          \
  };
__RIPPLE_BITS(8)
__RIPPLE_BITS(16)
__RIPPLE_BITS(32)
__RIPPLE_BITS(64)

/// ripple_reinterp_T for the element type `To`.
template <class To, class T>
__RIPPLE_WRAPPER To ripple_reinterp(ripple_block_t block,
                                    T x) __RIPPLE_ANY_MODE {
  static_assert(__is_arithmetic(To) && !__is_same(To, bool),
                "ripple_reinterp gives integers or floating-point numbers");
  return __builtin_bit_cast(To, __ripple_bits<sizeof(To)>::__of(block, x));
}

#else

#define ripple_broadcast_ptr(block, dims, p)                                   \
  (__extension__(__RIPPLE_TYPE(p))                                             \
       __ripple_broadcast_ptr(block, dims, (__ripple_pointer)(p)))
#define ripple_slice(...) ripple_slice(__RIPPLE_PAD(-1, __VA_ARGS__))
#define ripple_slice_ptr(...)                                                  \
  (__extension__(__RIPPLE_TYPE(__RIPPLE_FIRST(__VA_ARGS__, )))                 \
       __ripple_slice_ptr(__RIPPLE_PAD(-1, __VA_ARGS__)))
#define ripple_stack(...) __ripple_stack(__VA_ARGS__)

#endif

#endif
