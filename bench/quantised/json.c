/// \file
/// For each 64 bytes of JSON, a mask of the punctuation that is outside
/// strings. The text has no escapes.

#include "kernels.h"

#include <ripple.h>

/// \p InString is all ones or zeros, and goes from one block to the next.
static uint64_t outside(uint64_t Marks, uint64_t Quotes, uint64_t *InString) {
  uint64_t Inside = ripple_clmul(Quotes, UINT64_MAX) ^ *InString;
  *InString = (int64_t)Inside >> 63;
  return Marks & ~Inside;
}

static _Bool isMark(uint8_t C) {
  return (C | 32) == '{' || (C | 32) == '}' || C == ',' || C == ':';
}

#define SCAN(Name, BITS)                                                       \
  DEFINE(Name, uint8_t, void, uint64_t) {                                      \
    size_t V = ripple_id(ripple_set_block_shape(0, 64), 0);                    \
    uint64_t InString = 0;                                                     \
    for (size_t I = 0; I < Count; ++I) {                                       \
      uint8_t C = X[64 * I + V];                                               \
      Out[I] = outside(BITS(isMark(C)), BITS(C == '"'), &InString);            \
    }                                                                          \
  }

#define SHIFTED(Holds) ripple_reduceor(1, (uint64_t)(Holds) << V)
#define CHOSEN(Holds) ripple_reduceadd(1, (Holds) ? (uint64_t)1 << V : 0)
SCAN(json1, ripple_to_bits)
SCAN(json2, SHIFTED)
SCAN(json3, CHOSEN)
