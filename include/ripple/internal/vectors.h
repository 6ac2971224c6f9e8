/// \file
/// Conversion between block values and native vectors. Part of <ripple.h>.
///
/// `vec_to_ripple(block, v)` spreads the elements of `v` over `block` in flat
/// order. `ripple_to_vec(N, x)`, in C++ `ripple_to_vec<N>(x)`, collects the N
/// lanes of `x`.
///
/// The older forms name the element type, and N may exceed the number of lanes:
///
///     vec_to_ripple(N, T, block, v)      vec_to_ripple<N, T>(block, v)
///     ripple_to_vec(N, T, block, x)      ripple_to_vec<N, T>(block, x)
///
/// They use the first dimension of the block, or with the suffixes `_2d` and
/// `_3d` the first two and three.

#ifndef LANEWISE_RIPPLE_INTERNAL_VECTORS_H
#define LANEWISE_RIPPLE_INTERNAL_VECTORS_H

#include "shapes.h"

// The elements go through memory because the ABI disguises a vector argument.
#define __RIPPLE_CONVERT(T, suffix, from, to)                                  \
  __RIPPLE_OVERLOAD T from(ripple_block_t block, const T *elements,            \
                           uint64_t count, __RIPPLE_BOOL exact)                \
      __RIPPLE_CONSTRUCT("from_vec." suffix);                                  \
  __RIPPLE_OVERLOAD void to(T *elements, uint64_t count, __RIPPLE_BOOL exact,  \
                            T x) __RIPPLE_CONSTRUCT("to_vec." suffix);
__RIPPLE_NUMBERS(__RIPPLE_CONVERT, __ripple_from_vec, __ripple_to_vec)

#define __RIPPLE_VECTOR(N, T)                                                  \
  T __attribute__((__vector_size__((N) * sizeof(T))))

/// The first `rank` dimensions of `block`.
#define __RIPPLE_LEADING(rank, block)                                          \
  ripple_set_block_shape(0, ripple_get_block_size(block, 0),                   \
                         (rank) > 1 ? ripple_get_block_size(block, 1) : 0,     \
                         (rank) > 2 ? ripple_get_block_size(block, 2) : 0)

#define __RIPPLE_TO_EXACT(N, x)                                                \
  __extension__({                                                              \
    __auto_type __ripple_x = (x);                                              \
    __RIPPLE_VECTOR(N, __typeof__(__ripple_x)) __ripple_v = {0};               \
    __ripple_to_vec((__typeof__(__ripple_x) *)&__ripple_v, N, 1, __ripple_x);  \
    __builtin_choose_expr((N) == 1, __ripple_v[0], __ripple_v);                \
  })

#ifdef __cplusplus

template <size_t N, class T> struct __ripple_vector {
  typedef __RIPPLE_VECTOR(N, T) type;
  typedef type or_scalar;
};

template <class T> struct __ripple_vector<1, T> {
  typedef __RIPPLE_VECTOR(1, T) type;
  typedef T or_scalar;
};

template <class T> T __ripple_value(T);

/// Spreads the elements of `v` over `block` in flat order.
template <class Vector>
__RIPPLE_WRAPPER auto vec_to_ripple(ripple_block_t block,
                                    const Vector &v) __RIPPLE_ANY_MODE
    -> decltype(__ripple_value(v[0])) {
  typedef decltype(__ripple_value(v[0])) T;
  return __ripple_from_vec(block, reinterpret_cast<const T *>(&v),
                           __RIPPLE_ELEMENTS(Vector), true);
}

/// Collects the `N` lanes of `x` into a vector.
template <size_t N, class T>
__RIPPLE_WRAPPER typename __ripple_vector<N, T>::or_scalar
ripple_to_vec(T x) __RIPPLE_ANY_MODE {
  typename __ripple_vector<N, T>::or_scalar v = {};
  __ripple_to_vec(reinterpret_cast<T *>(&v), N, true, x);
  return v;
}

#define __RIPPLE_OLDER_FORMS(rank, from, to)                                   \
  template <size_t N, class T>                                                 \
  __RIPPLE_WRAPPER T from(ripple_block_t block,                                \
                          const typename __ripple_vector<N, T>::type &v)       \
      __RIPPLE_ANY_MODE {                                                      \
    return __ripple_from_vec(__RIPPLE_LEADING(rank, block),                    \
                             reinterpret_cast<const T *>(&v), N, false);       \
  }                                                                            \
  template <size_t N, class T>                                                 \
  __RIPPLE_WRAPPER typename __ripple_vector<N, T>::type to(                    \
      ripple_block_t block, T x) __RIPPLE_ANY_MODE {                           \
    typename __ripple_vector<N, T>::type v = {};                               \
    __ripple_to_vec(reinterpret_cast<T *>(&v), N, false,                       \
                    ripple_broadcast(block, (1 << (rank)) - 1, x));            \
    return v;                                                                  \
  }
/// Converts between a vector and the first dimension of `block`.
__RIPPLE_OLDER_FORMS(1, vec_to_ripple, ripple_to_vec)
/// Converts between a vector and the first two dimensions of `block`.
__RIPPLE_OLDER_FORMS(2, vec_to_ripple_2d, ripple_to_vec_2d)
/// Converts between a vector and the first three dimensions of `block`.
__RIPPLE_OLDER_FORMS(3, vec_to_ripple_3d, ripple_to_vec_3d)

// Clang lets no template return an AVX vector to a function that has AVX only
// by its `target` attribute. There, the form of C serves.
#define ripple_to_vec(N, ...) __RIPPLE_TO_EXACT(N, (__VA_ARGS__))

#else

#define __RIPPLE_BY_COUNT(a, b, c, d, chosen, ...) chosen

#define vec_to_ripple(...)                                                     \
  __RIPPLE_BY_COUNT(__VA_ARGS__, __RIPPLE_FROM_1D, , __RIPPLE_FROM_EXACT, , )  \
  (__VA_ARGS__)
#define ripple_to_vec(...)                                                     \
  __RIPPLE_BY_COUNT(__VA_ARGS__, __RIPPLE_TO_1D, , __RIPPLE_TO_EXACT, , )      \
  (__VA_ARGS__)

#define __RIPPLE_FROM_1D(N, T, block, v) __RIPPLE_FROM(1, N, T, block, v)
/// Spreads `v` over the first two dimensions of `block`.
#define vec_to_ripple_2d(N, T, block, v) __RIPPLE_FROM(2, N, T, block, v)
/// Spreads `v` over the first three dimensions of `block`.
#define vec_to_ripple_3d(N, T, block, v) __RIPPLE_FROM(3, N, T, block, v)
#define __RIPPLE_TO_1D(N, T, block, x) __RIPPLE_TO(1, N, T, block, x)
/// Collects `x` from the first two dimensions of `block`.
#define ripple_to_vec_2d(N, T, block, x) __RIPPLE_TO(2, N, T, block, x)
/// Collects `x` from the first three dimensions of `block`.
#define ripple_to_vec_3d(N, T, block, x) __RIPPLE_TO(3, N, T, block, x)

// An array of one vector gives an address to any expression.
#define __RIPPLE_FROM_EXACT(block, v)                                          \
  __ripple_from_vec(block,                                                     \
                    (const __RIPPLE_TYPE((v)[0]) *)(__RIPPLE_TYPE(v)[1]){v},   \
                    __RIPPLE_ELEMENTS(__RIPPLE_TYPE(v)), 1)
#define __RIPPLE_FROM(rank, N, T, block, v)                                    \
  __ripple_from_vec(__RIPPLE_LEADING(rank, block),                             \
                    (const T *)(__RIPPLE_VECTOR(N, T)[1]){v}, N, 0)

#define __RIPPLE_TO(rank, N, T, block, x)                                      \
  __extension__({                                                              \
    __RIPPLE_VECTOR(N, T) __ripple_v = {0};                                    \
    __ripple_to_vec((T *)&__ripple_v, N, 0,                                    \
                    ripple_broadcast(block, (1 << (rank)) - 1, (T)(x)));       \
    __ripple_v;                                                                \
  })

#endif

#endif
