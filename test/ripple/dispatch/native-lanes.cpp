// RUN: %run-everywhere %s --targets=x86,neon,sve256,sme

#include "check.h"
#include <initializer_list>
#include <ripple.h>

#if defined(__AVX512F__) || defined(__ARM_FEATURE_SME)
constexpr size_t Bytes = 64;
#elif defined(__AVX__) || defined(__ARM_FEATURE_SVE)
constexpr size_t Bytes = 32;
#else
constexpr size_t Bytes = 16;
#endif

template <class T> KERNEL static size_t lanesOf() {
  return ripple_native_lanes(T);
}

KERNEL static int countLanes() {
  ripple_block_t BS =
      ripple_set_block_shape(0, 3 * ripple_native_lanes(short), 2);
  return ripple_reduceadd(3, ripple_broadcast(BS, 3, 1));
}

static size_t unrolled(size_t Times) {
  return Times * ripple_native_lanes(int);
}

KERNEL static size_t twice(const int *In, int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, unrolled(2));
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    Out[I] = 2 * In[I];
  return ripple_get_block_size(BS, 0);
}

KERNEL static void captured(int *Out) {
  const int Lanes = ripple_native_lanes(int);
  ripple_block_t BS = ripple_set_block_shape(0, Lanes * 2 - 1);
  auto Id = [&] { return ripple_id(BS, 0); };
  Out[Id()] = Id() + 1;
}

KERNEL static void throughArray(int *Out) {
  const size_t Lanes = ripple_native_lanes(int);
  size_t V = ripple_id(ripple_set_block_shape(0, Lanes), 0);
#pragma clang diagnostic ignored "-Wvla-cxx-extension"
  int Reversed[Lanes];
  Reversed[Lanes - 1 - V] = V;
  Out[V] = Reversed[V];
}

int main() {
  CHECK_EQ(lanesOf<char>(), Bytes);
  CHECK_EQ(lanesOf<float>(), Bytes / 4);
  CHECK_EQ(lanesOf<double>(), Bytes / 8);
  CHECK_EQ(countLanes(), 3 * Bytes);
  for (int N : {0, 7, 33, 70}) {
    int *In = GUARDED(int, N), *Out = GUARDED(int, N);
    for (int I = 0; I < N; ++I)
      In[I] = randomInt(-99, 99);
    CHECK_EQ(twice(In, Out, N), Bytes / 2);
    for (int I = 0; I < N; ++I)
      CHECK_EQ(Out[I], 2 * In[I]);
  }
  int *Out = GUARDED(int, Bytes / 2 - 1);
  captured(Out);
  CHECK_EQ(Out[Bytes / 2 - 2], Bytes / 2 - 1);
  throughArray(Out);
  CHECK_EQ(Out[0], Bytes / 4 - 1);
}
