// Every form of every function compiles without a warning in each language
// standard, has the right type, and parses without the plugin.

// DEFINE: %{strict} = -I %root/include -Wall -Wextra -pedantic -Wconversion \
// DEFINE:   -Wshadow -Wcast-qual -Werror %s
// RUN: %cc -std=c99 %{strict} -c -o %t.o
// RUN: %cc -std=c11 %{strict} -fsyntax-only
// RUN: %cc -std=c17 %{strict} -fsyntax-only -funsigned-char
// RUN: %cc -std=c23 %{strict} -c -o %t.o %{neon}
// RUN: %cxx -x c++ -std=c++11 %{strict} -c -o %t.o
// RUN: %cxx -x c++ -std=c++14 %{strict} -fsyntax-only
// RUN: %cxx -x c++ -std=c++17 %{strict} -fsyntax-only
// RUN: %cxx -x c++ -std=c++20 %{strict} -fsyntax-only
// RUN: %cxx -x c++ -std=c++23 %{strict} -c -o %t.o %{sme}

// RUN: clang %{strict} -fsyntax-only
// RUN: not clang -I %root/include -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: {{.*}}Ripple needs the Lanewise plugin

#include <ripple.h>
#include <ripple_math.h>

#include <math.h>
#ifdef __cplusplus
#include <cmath>
#include <ripple/zip.h>
#define HAS_TYPE(T, ...) static_assert(__is_same(decltype(__VA_ARGS__), T), "")
#else
#include <tgmath.h>
#define HAS_TYPE(T, ...)                                                       \
  (void)sizeof(                                                                \
      char[__builtin_types_compatible_p(__typeof__(__VA_ARGS__), T) ? 1 : -1])
#endif

typedef int v4 __attribute__((vector_size(16)));
typedef int v8 __attribute__((vector_size(32)));

static size_t reverse(size_t k, size_t n) { return n - 1 - k; }

#define KEEPS_TYPE(T)                                                          \
  do {                                                                         \
    const T x = (T)1;                                                          \
    HAS_TYPE(T, ripple_reduceadd(1, x));                                       \
    HAS_TYPE(T, ripple_scanmax(1, x));                                         \
    HAS_TYPE(T, ripple_broadcast(b, 1, x));                                    \
    HAS_TYPE(T, ripple_slice(x, 0));                                           \
    HAS_TYPE(T, ripple_shuffle(x, reverse));                                   \
    HAS_TYPE(T, ripple_shuffle_pair(x, x, reverse));                           \
    HAS_TYPE(T, ripple_permute(x, 1));                                         \
    HAS_TYPE(T, ripple_rotate(x, -1));                                         \
    HAS_TYPE(T, ripple_compress(1, x));                                        \
    HAS_TYPE(T, ripple_expand(1, x));                                          \
    HAS_TYPE(T, ripple_stack(b, x, x));                                        \
    HAS_TYPE(T, ripple_reshape(b, x));                                         \
    HAS_TYPE(float, ripple_reinterp_f32(b, x));                                \
    (void)(isnan(x) || isinf(x) || isfinite(x));                               \
  } while (0)

void types(void) {
  ripple_block_t b = ripple_set_block_shape(0, 4);
  KEEPS_TYPE(char);
  KEEPS_TYPE(signed char);
  KEEPS_TYPE(unsigned char);
  KEEPS_TYPE(short);
  KEEPS_TYPE(unsigned short);
  KEEPS_TYPE(int);
  KEEPS_TYPE(unsigned);
  KEEPS_TYPE(long);
  KEEPS_TYPE(unsigned long);
  KEEPS_TYPE(long long);
  KEEPS_TYPE(unsigned long long);
  KEEPS_TYPE(_Float16);
  KEEPS_TYPE(__bf16);
  KEEPS_TYPE(float);
  KEEPS_TYPE(double);
  HAS_TYPE(int8_t, ripple_add_sat((int8_t)1, 126));
  HAS_TYPE(_Float16, powf16((_Float16)1, (_Float16)2));
  HAS_TYPE(__bf16, ldexpbf16((__bf16)1, 2));
  HAS_TYPE(float, exp10f(1));
  HAS_TYPE(long double, roundevenl(1));
}

void forms(int *out, const int *in, v4 *native, v8 *wide, size_t n) {
  ripple_block_t b = ripple_set_block_shape(0, 4);
  ripple_block_t grid = ripple_set_block_shape(0, 2, 2);
  size_t v = ripple_id(b, 0), nv = ripple_get_block_size(b, 0);
  const int x = in[v];
  out[v] = *ripple_broadcast_ptr(b, 1, in) + *ripple_slice_ptr(in + v, 1) +
           *ripple_shuffle_p(in + v, reverse) +
           *ripple_shuffle_pair_p(in + v, in + nv, reverse) +
           *ripple_ptr_alignment(in + v, 16) +
           *ripple_ptr_alignment_slice(in + v, 8, 2) + ripple_sub_sat(x, x) +
           ripple_shl_sat(x, 1) + ripple_any(1, x) + ripple_all(1, x > 0) +
           ripple_count(1, x < 0) + vec_to_ripple(b, *native + 1);
  ripple_parallel(b, 0);
  for (size_t i = 0; i < n; ++i)
    out[i] = (int)ripple_parallel_idx(b, 0);
  ripple_parallel_full(grid, 0, 1);
  for (size_t i = 0; i < n; ++i)
    out[i] += (int)ripple_parallel_idx(grid, 0, 1);
  ripple_parallel_peel(b, 0);
  for (size_t i = 0; i < n; ++i)
    out[i] *= 2;

  native[3] = ripple_to_vec(4, x);
#ifdef __cplusplus
  native[0] = ripple_to_vec<4>(x);
  wide[0] = ripple_to_vec<8, int>(b, vec_to_ripple<8, int>(b, wide[1]));
  native[1] =
      ripple_to_vec_2d<4, int>(grid, vec_to_ripple_2d<4, int>(grid, native[2]));
  out[v] = ripple_reduceadd<1>(x) + ripple_scanadd<1>(x) +
           ripple_broadcast<1>(b, 1) + ripple_slice<0>(x) +
           *ripple_broadcast_ptr<1>(b, in) + *ripple_slice_ptr<1>(in + v) +
           ripple_reinterp<int>(b, std::sqrt(float(x))) +
           ripple_shuffle(x, [](int k, int) { return k ^ 1; }) +
           ripple_shuffle(x, rzip::shuffle_unzip<2, 0, 0>) +
           ripple_reduceor(1, x > 0);
  int u0, u1, u2, u3;
  rzip_load_unzip_pairs(v, nv, in, u0, u1);
  rzip_load_unzip_triples(int, in, u0, u1, u2);
  rzip_load_unzip_quads(v, nv, in, u0, u1, u2, u3);
  out[v] += u0 + u1 + u2 + u3;
#else
  wide[0] = ripple_to_vec(8, int, b, vec_to_ripple(8, int, b, wide[1]));
  native[1] =
      ripple_to_vec_2d(4, int, grid, vec_to_ripple_2d(4, int, grid, native[2]));
#endif
}
