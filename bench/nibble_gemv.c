/// \file
/// Counts three spellings of a GEMV on 4-bit weights, 1024 squared, in the
/// layout of KleidiAI: panels of 64 columns, in which each column has 4 weights
/// in 2 bytes.

#include "check.h"
#include "count.h"

#include <ripple.h>

enum { Size = 1024, Panel = 64 };

static const int8_t Signed[16] = {0,  1,  2,  3,  4,  5,  6,  7,
                                  -8, -7, -6, -5, -4, -3, -2, -1};

#define GEMV(Name, Weight)                                                     \
  __arm_new("za") KERNEL static void Name(size_t N, size_t Depth,              \
                                          const int8_t *X, const uint8_t *W,   \
                                          const float *Scales, float *Out) {   \
    ripple_block_t Block = ripple_set_block_shape(0, 4, Panel);                \
    size_t K = ripple_id(Block, 0), Column = ripple_id(Block, 1);              \
    for (size_t First = 0; First < N; First += Panel) {                        \
      int Sum = 0;                                                             \
      for (size_t I = 0; I < Depth / 4; ++I, W += 2 * Panel) {                 \
        uint8_t Both = W[2 * Column + K / 2];                                  \
        Sum += (Weight) * X[4 * I + K];                                        \
      }                                                                        \
      Out[First + Column] = ripple_reduceadd(1, Sum) * Scales[First + Column]; \
    }                                                                          \
  }

GEMV(byShifts, (int8_t)(Both << (4 - K % 2 * 4)) >> 4)
GEMV(byChoice, ((K % 2 ? Both >> 4 : Both & 15) ^ 8) - 8)
GEMV(byTable, Signed[Both >> 4 * (K & 1) & 15])

int main(void) {
  int8_t *X = GUARDED(int8_t, Size);
  uint8_t *W = GUARDED(uint8_t, Size *Size / 2);
  float *Scales = GUARDED(float, Size), *Want = GUARDED(float, Size);
  for (size_t I = 0; I < Size * Size / 2; ++I)
    X[I % Size] = W[I] = randomBits();
  for (size_t J = 0; J < Size; ++J) {
    int Sum = 0;
    for (size_t I = 0; I < Size; ++I) {
      size_t At =
          J / Panel * Panel * Size + I / 4 * 4 * Panel + J % Panel * 4 + I % 4;
      Sum += Signed[W[At / 2] >> At % 2 * 4 & 15] * X[I];
    }
    Scales[J] = randomInt(1, 9);
    Want[J] = Sum * Scales[J];
  }
  // The sizes are not to be known at compile time.
  volatile size_t Unknown = Size;
#define RUN(Name)                                                              \
  do {                                                                         \
    float *Out = GUARDED(float, Size);                                         \
    COUNTED(Name(Unknown, Unknown, X, W, Scales, Out));                        \
    CHECK_ARRAY_EQ(Out, Want, Size);                                           \
  } while (0)
  RUN(byShifts);
  RUN(byChoice);
  RUN(byTable);
}
