// ripple_compress, by instruction, by table and by lane, in one piece or many.
// RUN: %run-everywhere --levels=2 %s
// RUN: %run-everywhere --levels=0 --targets=avx2,sve256 %s

#include "check.h"
#include <ripple.h>

#define FILTER(Name, T, Lanes)                                                 \
  KERNEL static size_t Name(const T *In, T *Out, T *Next, int N, T Least) {    \
    ripple_block_t BS = ripple_set_block_shape(0, Lanes);                      \
    size_t Kept = 0;                                                           \
    ripple_parallel(BS, 0);                                                    \
    for (int I = 0; I < N; ++I) {                                              \
      T Packed = ripple_compress(In[I] > Least, In[I]);                        \
      Out[Kept + ripple_id(BS, 0)] = Packed;                                   \
      Next[I] = Packed + 1;                                                    \
      Kept += ripple_count(1, In[I] > Least);                                  \
    }                                                                          \
    return Kept;                                                               \
  }                                                                            \
  __attribute__((optnone)) static void Name##Test(int N, T Least) {            \
    T *In = GUARDED(T, N), *Out = GUARDED(T, N), *Next = GUARDED(T, N);        \
    T *Want = GUARDED(T, N), *WantNext = GUARDED(T, N);                        \
    size_t Kept = 0;                                                           \
    for (int First = 0; First < N; First += Lanes) {                           \
      int Count = N - First < Lanes ? N - First : Lanes, Own = 0;              \
      for (int I = 0; I < Count; ++I) {                                        \
        Out[First + I] = Want[First + I] = 111;                                \
        In[First + I] = randomInt(1, 100);                                     \
      }                                                                        \
      for (int I = 0; I < Count; ++I)                                          \
        Want[Kept + I] = 0, WantNext[First + I] = 1;                           \
      for (int I = First; I < First + Count; ++I)                              \
        if (In[I] > Least)                                                     \
          Want[Kept++] = In[I], WantNext[First + Own++] += In[I];              \
    }                                                                          \
    CHECK_EQ(Name(In, Out, Next, N, Least), Kept);                             \
    CHECK_ARRAY_EQ(Out, Want, N);                                              \
    CHECK_ARRAY_EQ(Next, WantNext, N);                                         \
  }

#define FILTERS(X)                                                             \
  X(bytes, uint8_t, 32)                                                        \
  X(fewBytes, int8_t, 5)                                                       \
  X(shorts, int16_t, 16)                                                       \
  X(ragged, uint16_t, 17)                                                      \
  X(floats, float, 32)                                                         \
  X(longs, int64_t, 4)

FILTERS(FILTER)

#define TEST(Name, ...) Name##Test(N, Least);

int main(void) {
  for (int N = 0; N < 100; N += 9)
    for (int Least = 0; Least <= 100; Least += 25) {
      FILTERS(TEST)
    }
}
