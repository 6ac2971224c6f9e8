// Kernels that the generators found to go wrong, reduced.
// RUN: %run-everywhere %s --targets=sse2,avx512,sve256,sme

#include "check.h"
#include <ripple.h>

// The members of `Wide` are aligned, but not a register that ends at the last.
struct Wide {
  _Alignas(16) float First;
};

KERNEL static void firstMembers(const struct Wide *In, float *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  Out[V] = In[V].First;
}

KERNEL static int twoWaysOut(const int *In, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  int Found = 0;
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I) {
    if (In[I] == 6) {
      Found = I;
      goto Out;
    }
    if (In[I] < 0)
      return -1;
  }
Out:
  return Found;
}

KERNEL static int countBlocks(int N, int Skip) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  int Blocks = 0;
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I) {
    if (Skip)
      continue;
    ++Blocks;
  }
  return Blocks;
}

struct Bytes {
  int8_t At[3];
};

static int8_t pick(struct Bytes From, int Index) { return From.At[Index]; }

KERNEL static void peeledWithArray(const int *In, int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 4);
  ripple_parallel_peel(BS, 0);
  for (int I = 0; I < N; ++I) {
    struct Bytes Table = {{I, -I}};
    Out[I] = pick(Table, In[I] & 1);
  }
}

KERNEL static int changedAfterTheExit(const int *In, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I) {
    struct Bytes State = {{1}};
    if (In[I] == 3)
      return State.At[0];
    State.At[0] = 5;
  }
  return -1;
}

// Streaming mode has no scatter, so the lanes of the mask are tested in turn.
KERNEL static void spreadOut(const uint8_t *In, uint8_t *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  if (In[V] != 0)
    Out[In[V]] = In[V];
}

KERNEL static void narrowFirst(const int64_t *In, int32_t *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  int64_t Wide = In[V];
  if (V == 0)
    Out[V] = (int32_t)Wide;
}

KERNEL static void gatherShorts(const uint16_t *In, const int64_t *Places,
                                int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  Out[V] = 60 / In[Places[V]] + (uint16_t)Places[V] % In[V];
}

KERNEL static void testsAsFloats(const int64_t *In, float *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  Out[V] = (float)(In[V] == 3);
}

KERNEL static void reducesOnTheRight(const int *In, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 4), 0);
  Out[V] = In[V] < 2 && ripple_any(1, In[V] == 1);
}

/// The truncation is a shuffle, under the mask of the load.
KERNEL static void divideWhereWanted(const int64_t *By, const int64_t *Wanted,
                                     int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 2), 0);
  if (Wanted[V] > 0)
    Out[V] /= (int)By[V];
}

int main(void) {
  enum { N = 11 };
  int *In = GUARDED(int, N), *Out = GUARDED(int, N);
  for (int I = 0; I < N; ++I)
    In[I] = I;

  struct Wide Wides[4] = {{1}, {2}, {3}, {4}};
  float Firsts[4];
  firstMembers(Wides, Firsts);
  CHECK_ARRAY_EQ(Firsts, In + 1, 4);

  CHECK_EQ(twoWaysOut(In, N), 6);
  CHECK_EQ(changedAfterTheExit(In, N), 1);
  CHECK_EQ(countBlocks(N, 0), 2);
  CHECK_EQ(countBlocks(N, 1), 0);

  peeledWithArray(In, Out, N);
  for (int I = 0; I < N; ++I)
    CHECK_EQ(Out[I], I % 2 ? -I : I);

  uint8_t Places[16] = {[3] = 1, [12] = 2}, Spread[3] = {0};
  spreadOut(Places, Spread);
  CHECK_ARRAY_EQ(Spread, In, 3);

  int64_t Longs[8] = {3, 2, 1, 0};
  narrowFirst(Longs, &Out[N - 1]);
  CHECK_EQ(Out[N - 1], 3);
  gatherShorts((uint16_t[]){2, 3, 4, 5}, Longs, Out);
  CHECK_ARRAY_EQ(Out, ((int[]){13, 17, 21, 30}), 4);
  testsAsFloats(Longs, Firsts);
  CHECK_ARRAY_EQ(Firsts, ((int[]){1, 0, 0, 0}), 4);

  int64_t *Last = GUARDED(int64_t, 1);
  *Last = 7;
  Out[0] = Out[1] = 21;
  divideWhereWanted(Last, (int64_t[]){1, 0}, Out);
  CHECK_INTS(Out, 3, 21);

  reducesOnTheRight(In, Out);
  CHECK_ARRAY_EQ(Out, ((int[]){1, 1, 0, 0}), 4);
}
