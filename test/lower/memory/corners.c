// Tails of every length, and groups whose tests at run time fail.
// RUN: %run-everywhere --targets=linux --levels=2 %s
// RUN: %run-everywhere --levels=0 --targets=sse2,neon %s

#include "check.h"
#include <ripple.h>

#define OVER(Lanes)                                                            \
  ripple_block_t BS = ripple_set_block_shape(0, Lanes);                        \
  ripple_parallel(BS, 0)

#define ADD(A, B, Out) Out = A + B
#define ADD_UNCACHED(A, B, Out)                                                \
  __builtin_nontemporal_store(__builtin_nontemporal_load(&A) + B, &Out)

#define TAIL(Name, T, Lanes, Add)                                              \
  KERNEL static void Name(const T *A, const T *B, T *Out, int N) {             \
    OVER(Lanes);                                                               \
    for (int I = 0; I < N; ++I)                                                \
      Add(A[I], B[I], Out[I]);                                                 \
  }                                                                            \
  __attribute__((optnone)) static void Name##Test(void) {                      \
    for (int N = 0; N <= Lanes; ++N) {                                         \
      T *A = GUARDED(T, N), *B = GUARDED_FRONT(T, N), *Out = GUARDED(T, N);    \
      for (int I = 0; I < N; ++I)                                              \
        A[I] = randomInt(0, 99), B[I] = randomInt(0, 99);                      \
      Name(A, B, Out, N);                                                      \
      for (int I = 0; I < N; ++I)                                              \
        CHECK_EQ(Out[I], A[I] + B[I]);                                         \
    }                                                                          \
  }

TAIL(bytes, uint8_t, 64, ADD)
TAIL(fewBytes, uint8_t, 3, ADD)
TAIL(shorts, int16_t, 21, ADD)
TAIL(floats, float, 8, ADD)
TAIL(doubles, double, 4, ADD)
TAIL(uncached, float, 16, ADD_UNCACHED)

KERNEL static void fields(const uint8_t *In, uint8_t *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  Out[3 * V] = In[3 * V + 1];
  Out[3 * V + 1] = In[3 * V + 2] + 1;
  Out[3 * V + 2] = In[3 * V] + 2;
}

/// Each statement sees what the one before it stored, in every lane.
__attribute__((optnone)) static void overlapTest(int Distance) {
  uint8_t Got[192], Want[192], Loaded[16];
  for (int I = 0; I < 192; ++I)
    Got[I] = Want[I] = randomBits();
  for (int Field = 0; Field < 3; ++Field) {
    for (int V = 0; V < 16; ++V)
      Loaded[V] = Want[64 + 3 * V + (Field + 1) % 3];
    for (int V = 0; V < 16; ++V)
      Want[64 + Distance + 3 * V + Field] = Loaded[V] + Field;
  }
  fields(Got + 64, Got + 64 + Distance);
  CHECK_ARRAY_EQ(Got, Want, 192);
}

KERNEL static void swapPairs(uint8_t *Data, unsigned First) {
  unsigned At =
      First + 2 * (unsigned)ripple_id(ripple_set_block_shape(0, 8), 0);
  uint8_t Left = Data[At], Right = Data[At + 1];
  Data[At] = Right;
  Data[At + 1] = Left;
}

__attribute__((optnone)) static void wrapTest(void) {
  uint8_t *Data = mmap(NULL, (size_t)1 << 32, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(Data != MAP_FAILED);
  for (unsigned First = -20; First != 4; ++First) {
    for (unsigned I = 0; I < 16; ++I)
      Data[First + I] = I;
    swapPairs(Data, First);
    for (unsigned I = 0; I < 16; ++I)
      CHECK_EQ(Data[First + I], I ^ 1);
  }
}

/// A stencil, and a division at every dividend that its range allows.
KERNEL static void smooth(const uint8_t *In, uint8_t *Mean, uint8_t *Scaled,
                          int N) {
  OVER(64);
  for (int I = 0; I < N; ++I) {
    Mean[I] = (In[I + 1] + In[I] + 2 * In[I + 2] + In[I + 4] + In[I + 3]) / 6;
    Scaled[I] = (In[I] * (uint8_t)(I >> 8) + 127) / 255;
  }
}

__attribute__((optnone)) static void smoothTest(void) {
  enum { N = 65536 + 7 };
  uint8_t *In = GUARDED(uint8_t, N + 4);
  uint8_t *Mean = GUARDED(uint8_t, N), *Scaled = GUARDED(uint8_t, N);
  for (int I = 0; I < N + 4; ++I)
    In[I] = I * 37 + (I >> 8);
  smooth(In, Mean, Scaled, N);
  for (int I = 0; I < N; ++I) {
    CHECK_EQ(Mean[I],
             (In[I] + In[I + 1] + 2 * In[I + 2] + In[I + 3] + In[I + 4]) / 6);
    CHECK_EQ(Scaled[I], (In[I] * (uint8_t)(I >> 8) + 127) / 255);
  }
}

/// Arithmetic that is wider than bytes and narrower than shorts.
KERNEL static void twelveBits(const uint8_t *In, uint8_t *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 64), 0);
  unsigned _BitInt(12) X = In[V], Y = In[V + 64], Z = In[V + 128];
  Out[V] = (X * Y + Z) >> 3;
}

__attribute__((optnone)) static void twelveBitsTest(void) {
  uint8_t In[192], Out[64];
  for (int I = 0; I < 192; ++I)
    In[I] = randomBits();
  twelveBits(In, Out);
  for (int I = 0; I < 64; ++I)
    CHECK_EQ(Out[I], (In[I] * In[I + 64] + In[I + 128]) >> 3 & 255);
}

// The load takes a branch, between the two moves that make up the pairs.
KERNEL static void pairWithKey(const int *restrict Key, const int *restrict In,
                               int *restrict Out, unsigned Last) {
  unsigned V = ripple_id(ripple_set_block_shape(0, 32), 0);
  Out[2 * V] = *Key;
  Out[2 * V + 1] = In[Last - V];
}

__attribute__((optnone)) static void pairWithKeyTest(void) {
  int In[32], Out[64];
  for (int I = 0; I < 32; ++I)
    In[I] = randomBits();
  pairWithKey(&In[3], In, Out, 31);
  for (int I = 0; I < 64; ++I)
    CHECK_EQ(Out[I], In[I % 2 ? 31 - I / 2 : 3]);
}

int main(void) {
  bytesTest();
  fewBytesTest();
  shortsTest();
  floatsTest();
  doublesTest();
  uncachedTest();
  for (int Distance = -52; Distance <= 52; ++Distance)
    overlapTest(Distance);
  wrapTest();
  smoothTest();
  twelveBitsTest();
  pairWithKeyTest();
}
