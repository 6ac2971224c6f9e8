// The forms that are macros in C, and those for pointers and native vectors.
// The same source checks their C++ counterparts.
// RUN: %run-everywhere %s --targets=sse2,avx512,neon,sme
// RUN: cp %s %t.cpp && %run-everywhere %t.cpp --targets=avx2,sve256

#include "check.h"
#include <ripple.h>

typedef int Int4 __attribute__((vector_size(16)));
typedef int Int8 __attribute__((vector_size(32)));
typedef short Short8 __attribute__((vector_size(16)));

#ifdef __cplusplus
#define TO_VEC(N, X) ripple_to_vec<N>(X)
#define OLDER(Function, N, T, Block, X) Function<N, T>(Block, X)
#else
#define TO_VEC(N, X) ripple_to_vec(N, X)
#define OLDER(Function, N, T, Block, X) Function(N, T, Block, X)
#endif

static const int Squares[] = {0,  1,  4,   9,   16,  25,  36,  49,
                              64, 81, 100, 121, 144, 169, 196, 225};
static int Out[16];

#define EXPECT(...)                                                            \
  do {                                                                         \
    const int Want[] = {__VA_ARGS__};                                          \
    CHECK_ARRAY_EQ(Out, Want, sizeof Want / sizeof *Want);                     \
  } while (0)

static size_t reverse(size_t K, size_t N) { return N - 1 - K; }
static int odd(int K, int N) { return 2 * K + 1 + 0 * N; }

KERNEL static void blocks(void) {
  // A size of 0 is 1, and so is every dimension beyond the last.
  ripple_block_t B = ripple_set_block_shape(0, 2, 0, 3);
  size_t K = ripple_id(B, 0) + 2 * ripple_id(B, 2);
  Out[K] = 100 * ripple_get_block_size(B, 1) + 10 * K + ripple_id(B, 1) +
           ripple_id(B, 9) + ripple_get_block_size(B, 9);
  EXPECT(101, 111, 121, 131, 141, 151);
  // Spare bits in a mask of dimensions mean nothing.
  CHECK_EQ(ripple_reduceadd(0xffff, Squares[K]), 55);

  ripple_block_t Ten =
      ripple_set_block_shape(0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 7);
  size_t High = ripple_id(Ten, 8) + 2 * ripple_id(Ten, 9);
  Out[High] = ripple_reduceadd(1 << 9, Squares[High]);
  EXPECT(4, 10, 4, 10);
}

KERNEL static void scalars(void) {
  ripple_block_t B = ripple_set_block_shape(0, 4);
  int X = Squares[ripple_id(B, 0)];
  Out[0] = ripple_reduceadd(1, Squares[3]);
  Out[1] = ripple_reduceadd(1, ripple_broadcast(B, 1, Squares[3]));
  Out[2] = ripple_slice(Squares[2], 0);
  Out[3] = ripple_shuffle(Squares[4], reverse);
  Out[4] = ripple_slice(ripple_reduceadd(0, X), 3);
  Out[5] = TO_VEC(1, Squares[5]);
  EXPECT(9, 36, 4, 16, 9, 25);
}

KERNEL static void pointers(void) {
  ripple_block_t B = ripple_set_block_shape(0, 4);
  size_t V = ripple_id(B, 0);
  const int *P = Squares + V;
  Out[V] = *ripple_shuffle_p(P, reverse);
  Out[4 + V] = *ripple_shuffle_pair_p(P, P + 8, odd);
  Out[8] = *ripple_slice_ptr(P, 2);
  Out[9] = ripple_reduceadd(1, ripple_broadcast_ptr(B, 1, Squares)[3]);
  EXPECT(9, 4, 1, 0, 1, 9, 81, 121, 4, 36);

  _Alignas(32) int Aligned[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  Out[V] = *ripple_ptr_alignment(Aligned + V, 32);
  Out[4 + V] = *ripple_ptr_alignment_slice(Aligned + 3 + V, 16, 1);
  EXPECT(1, 2, 3, 4, 4, 5, 6, 7);
}

KERNEL static void shapes(void) {
  ripple_block_t B = ripple_set_block_shape(0, 2, 3);
  size_t X = ripple_id(B, 0), K = X + 2 * ripple_id(B, 1);
  signed char Narrow = -1 - (int)X;
  Out[K] = ripple_stack(B, Narrow, (signed char)(2 * Narrow),
                        (signed char)(3 * Narrow), Narrow);
  EXPECT(-1, -2, -2, -4, -3, -6);
  float Half = 0.5F * X;
  Out[K] = 2 * ripple_stack(B, Half, Half + 1, Half + 2);
  EXPECT(0, 1, 2, 3, 4, 5);

  Out[X] = ripple_slice(Squares[K], -1, 2);
  Out[2 + ripple_id(B, 1)] = ripple_slice(Squares[K], 1);
  EXPECT(16, 25, 1, 9, 25);

  ripple_block_t Three = ripple_set_block_shape(0, 3);
  Out[ripple_id(Three, 0)] = ripple_reinterp_i32(Three, (short)K);
  EXPECT(0x10000, 0x30002, 0x50004);
  Out[K] = ripple_reinterp_u32(B, 1.0F + K) >> 20;
  EXPECT(0x3f8, 0x400, 0x404, 0x408, 0x40a, 0x40c);

  // The second operand takes the type of the first.
  Out[K] = ripple_add_sat((int8_t)K, 124);
  EXPECT(124, 125, 126, 127, 127, 127);
}

KERNEL static void nativeVectors(void) {
  ripple_block_t B = ripple_set_block_shape(0, 4, 2);
  size_t X = ripple_id(B, 0), K = X + 4 * ripple_id(B, 1);
  Short8 Shorts = TO_VEC(8, (short)Squares[K]);
  Out[K] = vec_to_ripple(B, Shorts + Shorts);
  EXPECT(0, 2, 8, 18, 32, 50, 72, 98);

  Int4 Splat = TO_VEC(4, Squares[2]);
  Out[X] = vec_to_ripple(ripple_set_block_shape(0, 4), Splat);
  EXPECT(4, 4, 4, 4);

  Int8 Padded = OLDER(ripple_to_vec, 8, int, B, Squares[X + 1]);
  Out[K] = OLDER(vec_to_ripple_2d, 8, int, B, Padded);
  Out[8 + X] = OLDER(vec_to_ripple, 8, int, B, Padded);
  EXPECT(1, 4, 9, 16, 0, 0, 0, 0, 1, 4, 9, 16);

  Int8 Repeated = OLDER(ripple_to_vec_2d, 8, int, B, Squares[X]);
  ripple_block_t Cube = ripple_set_block_shape(0, 2, 2, 2);
  int InCube = OLDER(vec_to_ripple_3d, 8, int, Cube, Repeated);
  Repeated = OLDER(ripple_to_vec_3d, 8, int, Cube, ripple_reduceadd(2, InCube));
  Out[K] = vec_to_ripple(B, Repeated);
  EXPECT(4, 10, 4, 10, 4, 10, 4, 10);
}

int main(void) {
  blocks();
  scalars();
  pointers();
  shapes();
  nativeVectors();
}
