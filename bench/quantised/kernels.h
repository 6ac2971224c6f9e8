/// \file
/// The formats of the kernels of quantised inference, and their signatures.

#ifndef LANEWISE_BENCH_QUANTISED_KERNELS_H
#define LANEWISE_BENCH_QUANTISED_KERNELS_H

#include <stddef.h>
#include <stdint.h>

/// 32 values that share a scale.
typedef struct {
  _Float16 Scale;
  int8_t Value[32];
} Bytes;

/// Byte k has value k in its low half, and value k + 16 in its high half. Each
/// is 8 too large, or else is an index of Levels.
typedef struct {
  _Float16 Scale;
  uint8_t Value[16];
} Nibbles;

static const int8_t Levels[16] = {-120, -92, -68, -48, -32, -19, -9, -2,
                                  2,    9,   19,  32,  48,  68,  92, 120};

/// 8 groups of 32 unsigned nibbles, each with an integer for its scale. Groups
/// 2j and 2j + 1 are the low and the high halves of the same bytes.
typedef struct {
  _Float16 Scale;
  uint8_t Inner[8], Value[4][32];
} Nested;

typedef struct {
  float Scale;
  int8_t Value[8][32];
} LongBytes;

/// A group of 8 columns, and one of 4 rows, packed 4 deep. The nibbles are
/// paired as above.
typedef struct {
  _Float16 Scale[8];
  uint8_t Value[4][8][4];
} Columns;

typedef struct {
  _Float16 Scale[4];
  int8_t Value[8][4][4];
} Rows;

/// Reads \p Count groups, pairs or blocks of text from each of \p X and \p Y.
typedef void Kernel(size_t Count, const void *X, const void *Y,
                    void *restrict Out);

/// Each has three spellings in Ripple, and one in intrinsics.
// clang-format off
#define KERNELS(EACH)                                                          \
  EACH(bytes) EACH(nibbles) EACH(levels) EACH(nested) EACH(tile) EACH(rope)    \
  EACH(butterflies) EACH(json)
// clang-format on

#define DECLARE(Name) Kernel Name##1, Name##2, Name##3, Name##ByHand;
KERNELS(DECLARE)

#define DEFINE(Name, XType, YType, OutType)                                    \
  static inline void Name##Typed(size_t, const XType *, const YType *,         \
                                 OutType *restrict);                           \
  void Name(size_t Count, const void *X, const void *Y, void *restrict Out) {  \
    Name##Typed(Count, X, Y, Out);                                             \
  }                                                                            \
  static inline void Name##Typed(size_t Count, const XType *X, const YType *Y, \
                                 OutType *restrict Out)

#define SCALES(G) ((float)X[G].Scale * (float)Y[G].Scale)

#endif
