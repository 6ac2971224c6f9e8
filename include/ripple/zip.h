/// \file
/// Splits interleaved streams, such as the channels of pixels. C++ only.
///
/// In the macros, `v` is the lane's id and `nv` the size of the block. The
/// inputs `z0`, `z1`, ... hold consecutive runs of `nv` interleaved elements,
/// and the variables `u0`, `u1`, ... receive a stream each.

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

template <size_t Streams, size_t Stream, class T>
__RIPPLE_WRAPPER T stream(T z0, T z1) __RIPPLE_ANY_MODE {
  return ripple_shuffle_pair(z0, z1, within_pair<Streams, Stream>);
}

template <size_t Streams, size_t Stream, class T>
__RIPPLE_WRAPPER T stream(T z0, T z1, T z2, T z3) __RIPPLE_ANY_MODE {
  return ripple_shuffle_pair(stream<Streams, Stream>(z0, z1),
                             stream<Streams, Stream>(z2, z3),
                             which_pair<Streams, Stream>);
}

template <class T, class U>
__RIPPLE_WRAPPER void unzip(T z0, T z1, U &u0, U &u1) __RIPPLE_ANY_MODE {
  u0 = stream<2, 0>(z0, z1);
  u1 = stream<2, 1>(z0, z1);
}

template <class T, class U>
__RIPPLE_WRAPPER void unzip(T z0, T z1, T z2, U &u0, U &u1,
                            U &u2) __RIPPLE_ANY_MODE {
  u0 = stream<3, 0>(z0, z1, z2, z2);
  u1 = stream<3, 1>(z0, z1, z2, z2);
  u2 = stream<3, 2>(z0, z1, z2, z2);
}

template <class T, class U>
__RIPPLE_WRAPPER void unzip(T z0, T z1, T z2, T z3, U &u0, U &u1, U &u2,
                            U &u3) __RIPPLE_ANY_MODE {
  u0 = stream<4, 0>(z0, z1, z2, z3);
  u1 = stream<4, 1>(z0, z1, z2, z3);
  u2 = stream<4, 2>(z0, z1, z2, z3);
  u3 = stream<4, 3>(z0, z1, z2, z3);
}

} // namespace detail
} // namespace rzip

/// Splits two block values into two streams.
#define rzip_unzip_pairs(v, nv, z0, z1, u0, u1)                                \
  ((void)(v), (void)(nv), ::rzip::detail::unzip(z0, z1, u0, u1))
/// Splits three block values into three streams.
#define rzip_unzip_triples(v, nv, z0, z1, z2, u0, u1, u2)                      \
  ((void)(v), (void)(nv), ::rzip::detail::unzip(z0, z1, z2, u0, u1, u2))
/// Splits four block values into four streams.
#define rzip_unzip_quads(v, nv, z0, z1, z2, z3, u0, u1, u2, u3)                \
  ((void)(v), (void)(nv), ::rzip::detail::unzip(z0, z1, z2, z3, u0, u1, u2, u3))

/// Loads `nv` pairs from `ptr` and splits them.
#define rzip_load_unzip_pairs(v, nv, ptr, u0, u1)                              \
  ::rzip::detail::unzip((ptr)[v], (ptr)[(nv) + (v)], u0, u1)

/// Loads `nv` triples of type `T`. It uses the caller's `v` and `nv`.
#define rzip_load_unzip_triples(T, ptr, u0, u1, u2)                            \
  ::rzip::detail::unzip<T>((ptr)[v], (ptr)[nv + v], (ptr)[2 * nv + v], u0, u1, \
                           u2)

/// Loads `nv` groups of four from `ptr` and splits them.
#define rzip_load_unzip_quads(v, nv, ptr, u0, u1, u2, u3)                      \
  ::rzip::detail::unzip((ptr)[v], (ptr)[(nv) + (v)], (ptr)[2 * (nv) + (v)],    \
                        (ptr)[3 * (nv) + (v)], u0, u1, u2, u3)

#endif
