/// \file
/// Splits interleaved streams, such as the channels of pixels. C++ only.
///
/// In the macros, `v` is the lane's id and `nv` the size of the block. The
/// inputs `z0`, `z1`, ... hold consecutive runs of `nv` interleaved elements,
/// and the variables `u0`, `u1`, ... receive a stream each. All may differ in
/// type. A macro is a statement in braces, so it needs no semicolon.

#ifndef LANEWISE_RIPPLE_ZIP_H
#define LANEWISE_RIPPLE_ZIP_H

#ifndef __cplusplus
#error "<ripple/zip.h> is for C++ only"
#endif

#include "../ripple.h"

namespace rzip {

/// An index function for `Streams` interleaved streams. With `Chunk` and
/// `Offset` zero it gathers each stream into one run. The other values turn the
/// order of the runs, for blocks whose size is no multiple of `Streams`.
template <size_t Streams, size_t Chunk, size_t Offset>
size_t shuffle_unzip(size_t k, size_t n) {
  size_t run = (n + Streams - 1) / Streams;
  size_t phase = (run * Streams - n) * Chunk % Streams;
  return Streams * (k % run) + (k / run + Offset - phase) % Streams;
}

namespace detail {

/// Where element k of a stream lies in the pair of inputs that holds it.
template <size_t Streams, size_t Stream>
size_t within_pair(size_t k, size_t n) {
  return (Streams * k + Stream) % (2 * n);
}

/// Chooses between what was taken from the first and the second pair.
template <size_t Streams, size_t Stream> size_t which_pair(size_t k, size_t n) {
  return Streams * k + Stream < 2 * n ? k : n + k;
}

/// The type that holds a value of any of these.
template <class T, class... Rest> struct common {
  typedef decltype(true ? T() : typename common<Rest...>::type()) type;
};
template <class T> struct common<T> {
  typedef T type;
};

template <size_t Streams, size_t Stream, class T0, class T1,
          class T = typename common<T0, T1>::type>
__RIPPLE_WRAPPER T stream(T0 z0, T1 z1) __RIPPLE_ANY_MODE {
  return ripple_shuffle_pair(static_cast<T>(z0), static_cast<T>(z1),
                             within_pair<Streams, Stream>);
}

template <size_t Streams, size_t Stream, class T0, class T1, class T2, class T3,
          class T = typename common<T0, T1, T2, T3>::type>
__RIPPLE_WRAPPER T stream(T0 z0, T1 z1, T2 z2, T3 z3) __RIPPLE_ANY_MODE {
  return ripple_shuffle_pair(static_cast<T>(stream<Streams, Stream>(z0, z1)),
                             static_cast<T>(stream<Streams, Stream>(z2, z3)),
                             which_pair<Streams, Stream>);
}

} // namespace detail
} // namespace rzip

// The inputs are copied first, since an output may be one of them.

/// Splits two block values into two streams.
#define rzip_unzip_pairs(v, nv, z0, z1, u0, u1)                                \
  {                                                                            \
    (void)(v), (void)(nv);                                                     \
    auto __z0 = (z0);                                                          \
    auto __z1 = (z1);                                                          \
    (u0) = ::rzip::detail::stream<2, 0>(__z0, __z1);                           \
    (u1) = ::rzip::detail::stream<2, 1>(__z0, __z1);                           \
  }

/// Splits three block values into three streams.
#define rzip_unzip_triples(v, nv, z0, z1, z2, u0, u1, u2)                      \
  {                                                                            \
    (void)(v), (void)(nv);                                                     \
    auto __z0 = (z0);                                                          \
    auto __z1 = (z1);                                                          \
    auto __z2 = (z2);                                                          \
    (u0) = ::rzip::detail::stream<3, 0>(__z0, __z1, __z2, __z2);               \
    (u1) = ::rzip::detail::stream<3, 1>(__z0, __z1, __z2, __z2);               \
    (u2) = ::rzip::detail::stream<3, 2>(__z0, __z1, __z2, __z2);               \
  }

/// Splits four block values into four streams.
#define rzip_unzip_quads(v, nv, z0, z1, z2, z3, u0, u1, u2, u3)                \
  {                                                                            \
    (void)(v), (void)(nv);                                                     \
    auto __z0 = (z0);                                                          \
    auto __z1 = (z1);                                                          \
    auto __z2 = (z2);                                                          \
    auto __z3 = (z3);                                                          \
    (u0) = ::rzip::detail::stream<4, 0>(__z0, __z1, __z2, __z3);               \
    (u1) = ::rzip::detail::stream<4, 1>(__z0, __z1, __z2, __z3);               \
    (u2) = ::rzip::detail::stream<4, 2>(__z0, __z1, __z2, __z3);               \
    (u3) = ::rzip::detail::stream<4, 3>(__z0, __z1, __z2, __z3);               \
  }

/// Loads `nv` pairs from `ptr` and splits them.
#define rzip_load_unzip_pairs(v, nv, ptr, u0, u1)                              \
  rzip_unzip_pairs(0, 0, (ptr)[v], (ptr)[(nv) + (v)], u0, u1)

/// Loads `nv` triples of type `T`. It uses the caller's `v` and `nv`.
#define rzip_load_unzip_triples(T, ptr, u0, u1, u2)                            \
  rzip_unzip_triples(0, 0, static_cast<T>((ptr)[v]),                           \
                     static_cast<T>((ptr)[nv + v]),                            \
                     static_cast<T>((ptr)[2 * nv + v]), u0, u1, u2)

/// Loads `nv` groups of four from `ptr` and splits them.
#define rzip_load_unzip_quads(v, nv, ptr, u0, u1, u2, u3)                      \
  rzip_unzip_quads(0, 0, (ptr)[v], (ptr)[(nv) + (v)], (ptr)[2 * (nv) + (v)],   \
                   (ptr)[3 * (nv) + (v)], u0, u1, u2, u3)

#endif
