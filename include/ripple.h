/// \file
/// Ripple: scalar-looking C and C++ that runs on a block of lanes at once.
///
///     ripple_block_t block = ripple_set_block_shape(0, 16);
///     ripple_parallel(block, 0);
///     for (size_t i = 0; i < n; ++i)
///       y[i] += a * x[i];
///
/// A value's *shape* is its extent in each dimension of the block. In *flat
/// order* dimension 0 varies fastest. A `dims` argument is a constant whose bit
/// d selects dimension d. docs/language.md is the reference.

#ifndef LANEWISE_RIPPLE_H
#define LANEWISE_RIPPLE_H

#include "ripple/internal/declare.h"

#ifdef __cplusplus
extern "C++" {
#endif

#include "ripple/internal/bits.h"
#include "ripple/internal/blocks.h"
#include "ripple/internal/lanes.h"
#include "ripple/internal/reductions.h"
#include "ripple/internal/shapes.h"
#include "ripple/internal/shuffles.h"
#include "ripple/internal/vectors.h"

#ifdef __cplusplus
}
#endif

#endif
