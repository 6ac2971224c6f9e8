// RUN: %run-everywhere %s --targets=sse2,avx512,neon,sme

#include "check.h"
#include <ripple/zip.h>

using namespace rzip;

// One of the macros needs these two names.
// NOLINTBEGIN(readability-identifier-naming)
template <class T, size_t N, size_t Streams>
KERNEL static void unzip(const T *In, T *Loaded, T *Given) {
  ripple_block_t B = ripple_set_block_shape(0, N);
  size_t v = ripple_id(B, 0), nv = ripple_get_block_size(B, 0);
  T A = {}, C = {}, D = {}, E = {};
  auto Save = [&](T *Out) {
    Out[v] = A, Out[nv + v] = C, Out[2 * nv + v] = D, Out[3 * nv + v] = E;
  };
  if (Streams == 2) {
    rzip_load_unzip_pairs(v, nv, In, A, C);
    Save(Loaded);
    rzip_unzip_pairs(v, nv, In[v], In[nv + v], A, C);
  } else if (Streams == 3) {
    rzip_load_unzip_triples(T, In, A, C, D);
    Save(Loaded);
    rzip_unzip_triples(v, nv, In[v], In[nv + v], In[2 * nv + v], A, C, D);
  } else {
    rzip_load_unzip_quads(v, nv, In, A, C, D, E);
    Save(Loaded);
    rzip_unzip_quads(v, nv, In[v], In[nv + v], In[2 * nv + v], In[3 * nv + v],
                     A, C, D, E);
  }
  Save(Given);
}
// NOLINTEND(readability-identifier-naming)

template <size_t N, size_t Streams, class T>
KERNEL static void unzipWithin(const T *In, T *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, N * Streams), 0);
  Out[V] = ripple_shuffle(In[V], shuffle_unzip<Streams, 0, 0>);
}

template <class T, size_t N, size_t Streams> static void check() {
  T *In = GUARDED(T, N * Streams), Out[3][4 * N];
  for (size_t I = 0; I < N * Streams; ++I)
    In[I] = T(I);
  unzip<T, N, Streams>(In, Out[0], Out[1]);
  unzipWithin<N, Streams>(In, Out[2]);
  for (const T *Got : Out)
    for (size_t I = 0; I < N * Streams; ++I)
      CHECK_EQ(Got[I], I % N * Streams + I / N);
}

int main() {
  check<uint8_t, 16, 2>();
  check<uint8_t, 16, 3>();
  check<uint8_t, 16, 4>();
  check<float, 5, 2>();
  check<short, 7, 3>();
  check<double, 3, 4>();
}
