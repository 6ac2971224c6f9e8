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

/// Inputs and outputs of several types, an output that is an input too, and no
/// semicolons.
KERNEL static void checkLooseForms(const short *In) {
  // NOLINTNEXTLINE(readability-identifier-naming)
  size_t v = ripple_id(ripple_set_block_shape(0, 2), 0), nv = 2;
  int Ints[6][2];
  float Floats[6][2];
  long Long = In[v];
  // clang-format off
  rzip_unzip_pairs(v, nv, Long, In[2 + v], Long, Floats[0][v])
  Ints[0][v] = Long;
  rzip_load_unzip_pairs(v, nv, In, Ints[1][v], Floats[1][v])
  rzip_unzip_triples(v, nv, In[v], In[2 + v] + 0, In[4 + v] + 0.5, Ints[2][v],
                     Long, Floats[2][v])
  rzip_load_unzip_triples(int, In, Ints[3][v], Long, Floats[3][v])
  if (In[1])
    rzip_unzip_quads(v, nv, In[v], In[2 + v], In[4 + v] + 0L, In[6 + v],
                     Ints[4][v], Long, Long, Floats[4][v])
  else
    CHECK_FAIL("took the else");
  rzip_load_unzip_quads(v, nv, In, Ints[5][v], Long, Long, Floats[5][v])
  for (int Form = 0; Form < 6; ++Form) {
    int Streams = 2 + Form / 2;
    CHECK_INTS(Ints[Form], 0, Streams);
    CHECK_EQ(Floats[Form][0], Streams - 1);
    CHECK_EQ(Floats[Form][1], Form == 2 ? 5.5 : 2 * Streams - 1);
  }
  // clang-format on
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
  const short Counting[] = {0, 1, 2, 3, 4, 5, 6, 7};
  checkLooseForms(Counting);
}
