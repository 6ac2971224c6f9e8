/// \file
/// Compares a kernel on a block with the same statements run for each lane.

#ifndef LANEWISE_TEST_ZA_LANES_H
#define LANEWISE_TEST_ZA_LANES_H

#include "check.h"
#include <math.h>
#include <ripple.h>

// Of one tile of floats.
#ifndef EDGE
#define EDGE 16
#endif
enum { Full = 2 * EDGE, Stride = Full + 3, Depth = 6 };

typedef struct {
  size_t M, N, K;
  // A is K x M, and B is K x N.
  const float *A, *B;
  float *C;
} Job;

#define A_(K, Y) J.A[(K) * J.M + (Y)]
#define B_(K, X) J.B[(K) * J.N + (X)]
#define C_(Y, X) J.C[(Y) * Stride + (X)]
#define EACH_K for (size_t K = 0; K < J.K; ++K)
#define INSIDE (Y < J.M && X < J.N)

// Defines a kernel on a block of Columns x Rows, and its scalar reference.
#define TEST(Name, Columns, Rows, ...)                                         \
  __arm_new("za") KERNEL static void Name(Job J) {                             \
    ripple_block_t Block = ripple_set_block_shape(0, Columns, Rows);           \
    size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);                   \
    __VA_ARGS__                                                                \
  }                                                                            \
  static void Name##Lane(Job J, size_t X, size_t Y) { __VA_ARGS__ }            \
  __attribute__((constructor)) static void Name##Test(void) {                  \
    compare(#Name, Name, Name##Lane, Columns, Rows);                           \
  }

static float *randomFloats(size_t Count) {
  float *Values = GUARDED(float, Count);
  for (size_t I = 0; I < Count; ++I)
    Values[I] = randomInt(-4, 4);
  return Values;
}

__attribute__((optnone)) static void compare(const char *Name,
                                             void (*Kernel)(Job),
                                             void (*Lane)(Job, size_t, size_t),
                                             size_t Columns, size_t Rows) {
  const size_t Sizes[][3] = {{Rows, Columns, Depth},
                             {Rows, Columns, 0},
                             {0, Columns, 1},
                             {Rows, 0, 1},
                             {1, 1, 1},
                             {Rows - 1, Columns - 1, 5},
                             {Rows / 2 + 1, 2, Depth},
                             {Rows / 2, Columns / 2 + 1, 3}};
  for (size_t I = 0; I < sizeof Sizes / sizeof *Sizes; ++I) {
    size_t M = Sizes[I][0], N = Sizes[I][1], K = Sizes[I][2];
    size_t Size = M && N ? (M - 1) * Stride + N : 0;
    float *Got = randomFloats(Size), *Want = GUARDED(float, Size);
    __builtin_memcpy(Want, Got, Size * sizeof *Got);
    Job J = {M, N, K, randomFloats(K * M), randomFloats(K * N), Got};
    Kernel(J);
    J.C = Want;
    for (size_t Y = 0; Y < Rows; ++Y)
      for (size_t X = 0; X < Columns; ++X)
        Lane(J, X, Y);
    for (size_t At = 0; At < Size; ++At)
      if (Got[At] != Want[At])
        CHECK_FAIL("%s %zux%zux%zu: [%zu] is %g, not %g", Name, M, N, K, At,
                   Got[At], Want[At]);
  }
}

#endif
