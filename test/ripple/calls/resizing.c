// Element-wise candidates that narrow or widen serve a block of any size.
// RUN: %run-everywhere %s --targets=sse2,avx512,neon,sve256 -Wall -Werror

#include "check.h"
#include <ripple.h>

typedef int8_t Bytes __attribute__((vector_size(16)));
typedef int Ints __attribute__((vector_size(16)));

int addFours(int8_t X);
static inline Ints ripple_ew_pure_addFours(Bytes X) {
  Ints Sums = {0};
  for (int I = 0; I < 16; ++I)
    Sums[I / 4] += X[I];
  return Sums;
}

int8_t bytesOf(int X);
static inline Bytes ripple_ew_pure_bytesOf(Ints X) { return (Bytes)X; }

#define TEST(Words)                                                            \
  KERNEL static void run##Words(const int8_t *In, int *Sums, int8_t *Out) {    \
    size_t Byte = ripple_id(ripple_set_block_shape(0, 4 * Words), 0);          \
    size_t Word = ripple_id(ripple_set_block_shape(0, Words), 0);              \
    Sums[Word] = addFours(In[Byte]);                                           \
    Out[Byte] = bytesOf(Sums[Word]);                                           \
  }                                                                            \
  __attribute__((constructor)) static void check##Words(void) {                \
    check(Words, run##Words);                                                  \
  }

static void check(int Words, void (*Run)(const int8_t *, int *, int8_t *)) {
  int8_t *In = GUARDED(int8_t, 4 * Words), *Out = GUARDED(int8_t, 4 * Words);
  int *Sums = GUARDED(int, Words);
  for (int I = 0; I < 4 * Words; ++I)
    In[I] = randomBits();
  Run(In, Sums, Out);
  for (int I = 0; I < Words; ++I)
    CHECK_EQ(Sums[I],
             In[4 * I] + In[4 * I + 1] + In[4 * I + 2] + In[4 * I + 3]);
  CHECK_ARRAY_EQ(Out, (int8_t *)Sums, 4 * Words);
}

TEST(2)
TEST(4)
TEST(7)
TEST(32)

int main(void) {}
