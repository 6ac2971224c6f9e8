/// \file
/// Dot products and a tile of a matrix product, each spelled in three ways.

#include "kernels.h"

#include <ripple.h>

#define LANE_OF(Lanes) ripple_id(ripple_set_block_shape(0, Lanes), 0)

DEFINE(bytes1, Bytes, Bytes, float) {
  size_t V = LANE_OF(32);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G)
    Total += ripple_reduceadd(1, X[G].Value[V] * Y[G].Value[V]) * SCALES(G);
  *Out = Total;
}

DEFINE(bytes2, Bytes, Bytes, float) {
  size_t V = LANE_OF(32);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G)
    Total += SCALES(G) * (X[G].Value[V] * Y[G].Value[V]);
  *Out = ripple_reduceadd(1, Total);
}

DEFINE(bytes3, Bytes, Bytes, float) {
  size_t V = LANE_OF(8);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G) {
    int Sum = 0;
    for (size_t K = 0; K < 4; ++K)
      Sum += X[G].Value[4 * V + K] * Y[G].Value[4 * V + K];
    Total += Sum * SCALES(G);
  }
  *Out = ripple_reduceadd(1, Total);
}

#define THREE_NIBBLE_DOTS(Name, DECODE)                                        \
  DEFINE(Name##1, Nibbles, Bytes, float) {                                     \
    size_t V = LANE_OF(32);                                                    \
    float Total = 0;                                                           \
    for (size_t G = 0; G < Count; ++G) {                                       \
      int Weight = DECODE(X[G].Value[V % 16] >> V / 16 * 4 & 15);              \
      Total += ripple_reduceadd(1, Weight * Y[G].Value[V]) * SCALES(G);        \
    }                                                                          \
    *Out = Total;                                                              \
  }                                                                            \
  DEFINE(Name##2, Nibbles, Bytes, float) {                                     \
    size_t V = LANE_OF(16);                                                    \
    float Total = 0;                                                           \
    for (size_t G = 0; G < Count; ++G) {                                       \
      int Low = DECODE(X[G].Value[V] & 15) * Y[G].Value[V];                    \
      int High = DECODE(X[G].Value[V] >> 4) * Y[G].Value[V + 16];              \
      Total += SCALES(G) * ripple_reduceadd(1, Low + High);                    \
    }                                                                          \
    *Out = Total;                                                              \
  }                                                                            \
  DEFINE(Name##3, Nibbles, Bytes, float) {                                     \
    ripple_block_t Block = ripple_set_block_shape(0, 16, 2);                   \
    size_t V = ripple_id(Block, 0), Half = ripple_id(Block, 1);                \
    float Total = 0;                                                           \
    for (size_t G = 0; G < Count; ++G) {                                       \
      int Weight = DECODE(X[G].Value[V] >> 4 * Half & 15);                     \
      Total += SCALES(G) * (Weight * Y[G].Value[16 * Half + V]);               \
    }                                                                          \
    *Out = ripple_reduceadd(3, Total);                                         \
  }

#define CENTRED(Nibble) ((Nibble) - 8)
#define LOOKED_UP(Nibble) Levels[Nibble]
THREE_NIBBLE_DOTS(nibbles, CENTRED)
THREE_NIBBLE_DOTS(levels, LOOKED_UP)

DEFINE(nested1, Nested, LongBytes, float) {
  size_t V = LANE_OF(32);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G) {
    int Sum = 0;
    for (size_t J = 0; J < 4; ++J) {
      int Both = X[G].Value[J][V];
      Sum += X[G].Inner[2 * J] *
             ripple_reduceadd(1, (Both & 15) * Y[G].Value[2 * J][V]);
      Sum += X[G].Inner[2 * J + 1] *
             ripple_reduceadd(1, (Both >> 4) * Y[G].Value[2 * J + 1][V]);
    }
    Total += SCALES(G) * Sum;
  }
  *Out = Total;
}

DEFINE(nested2, Nested, LongBytes, float) {
  size_t V = LANE_OF(32);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G) {
    int Sum = 0;
    for (size_t J = 0; J < 8; ++J)
      Sum += X[G].Inner[J] * (X[G].Value[J / 2][V] >> J % 2 * 4 & 15) *
             Y[G].Value[J][V];
    Total += SCALES(G) * Sum;
  }
  *Out = ripple_reduceadd(1, Total);
}

DEFINE(nested3, Nested, LongBytes, float) {
  ripple_block_t Block = ripple_set_block_shape(0, 32, 2);
  size_t V = ripple_id(Block, 0), Half = ripple_id(Block, 1);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G) {
    int Sum = 0;
    for (size_t J = 0; J < 4; ++J)
      Sum += (X[G].Value[J][V] >> 4 * Half & 15) * Y[G].Value[2 * J + Half][V] *
             X[G].Inner[2 * J + Half];
    Total += SCALES(G) * ripple_reduceadd(3, Sum);
  }
  *Out = Total;
}

#define LOW(Byte) CENTRED((Byte) & 15)
#define HIGH(Byte) CENTRED((Byte) >> 4)
#define TILE_SCALES(G) ((float)X[G].Scale[Column] * (float)Y[G].Scale[Row])

DEFINE(tile1, Columns, Rows, float) {
  ripple_block_t Tile = ripple_set_block_shape(0, 4, 8, 4);
  size_t K = ripple_id(Tile, 0), Column = ripple_id(Tile, 1),
         Row = ripple_id(Tile, 2);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G) {
    int Sum = 0;
    for (size_t I = 0; I < 4; ++I)
      Sum += LOW(X[G].Value[I][Column][K]) * Y[G].Value[I][Row][K] +
             HIGH(X[G].Value[I][Column][K]) * Y[G].Value[I + 4][Row][K];
    Total += ripple_reduceadd(1, Sum) * TILE_SCALES(G);
  }
  Out[8 * Row + Column] = Total;
}

DEFINE(tile2, Columns, Rows, float) {
  ripple_block_t Tile = ripple_set_block_shape(0, 8, 4);
  size_t Column = ripple_id(Tile, 0), Row = ripple_id(Tile, 1);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G) {
    int Sum = 0;
    for (size_t I = 0; I < 4; ++I)
      for (size_t K = 0; K < 4; ++K) {
        Sum += LOW(X[G].Value[I][Column][K]) * Y[G].Value[I][Row][K];
        Sum += HIGH(X[G].Value[I][Column][K]) * Y[G].Value[I + 4][Row][K];
      }
    Total += Sum * TILE_SCALES(G);
  }
  Out[8 * Row + Column] = Total;
}

DEFINE(tile3, Columns, Rows, float) {
  ripple_block_t Tile = ripple_set_block_shape(0, 8, 4, 4);
  size_t Column = ripple_id(Tile, 0), Row = ripple_id(Tile, 1),
         K = ripple_id(Tile, 2);
  float Total = 0;
  for (size_t G = 0; G < Count; ++G) {
    int Sum = 0;
    for (size_t I = 0; I < 8; ++I) {
      int Weight = CENTRED(X[G].Value[I % 4][Column][K] >> I / 4 * 4 & 15);
      Sum += ripple_reduceadd(4, Weight * Y[G].Value[I][Row][K]);
    }
    Total += Sum * TILE_SCALES(G);
  }
  Out[8 * Row + Column] = Total;
}
