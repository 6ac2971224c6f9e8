/// \file
/// Masks as the bits of an integer, and what else parsers need. Part of
/// <ripple.h>. All of it extends upstream Ripple.

#ifndef LANEWISE_RIPPLE_INTERNAL_BITS_H
#define LANEWISE_RIPPLE_INTERNAL_BITS_H

#include "reductions.h"
#include "shapes.h"
#include "shuffles.h"

#define __RIPPLE_POSITION(T, suffix, function)                                 \
  __RIPPLE_OVERLOAD uint64_t function(uint64_t most, T x)                      \
      __RIPPLE_CONSTRUCT("position." suffix);
__RIPPLE_NUMBERS(__RIPPLE_POSITION, __ripple_position)

/// An integer whose bit k is set if lane k is active and the condition holds
/// there. The condition has at most 64 lanes.
static __RIPPLE_WRAPPER uint64_t ripple_to_bits(__RIPPLE_BOOL condition)
    __RIPPLE_ANY_MODE {
  uint64_t one = condition;
  return ripple_reduceor(0x3ff, one << __ripple_position(64, one));
}

/// Whether bit k is set, in each lane k of a block of at most 64 lanes.
static __RIPPLE_WRAPPER __RIPPLE_BOOL
ripple_from_bits(ripple_block_t block, uint64_t bits) __RIPPLE_ANY_MODE {
  return (bits >> __ripple_position(64, ripple_broadcast(block, 0x3ff, 0)) &
          1) != 0;
}

/// The low 64 bits of a product without carries. With a `y` of all ones, each
/// bit is the exclusive OR of itself and the bits of `x` below it.
uint64_t ripple_clmul(uint64_t x, uint64_t y) __RIPPLE_CONSTRUCT("clmul");

#define __RIPPLE_SHIFT_IN(T, suffix, function)                                 \
  static __RIPPLE_WRAPPER __RIPPLE_OVERLOAD T function(                        \
      T previous, T x, int count) __RIPPLE_ANY_MODE {                          \
    /* No lane has this position. The test gives both operands one shape. */   \
    __RIPPLE_BOOL never = (__ripple_position(UINT64_MAX, previous) |           \
                           __ripple_position(UINT64_MAX, x)) == UINT64_MAX;    \
    T before = ripple_rotate((T)(never ? x : previous), -count);               \
    T after = ripple_rotate((T)(never ? previous : x), -count);                \
    return __ripple_position(UINT64_MAX, after) < (uint64_t)count ? before     \
                                                                  : after;     \
  }

/// `ripple_shift_in(previous, x, count)` moves the lanes of `x` up by `count`,
/// and fills those left behind with the last lanes of `previous`.
__RIPPLE_NUMBERS(__RIPPLE_SHIFT_IN, ripple_shift_in)

#endif
