/// \file
/// Blocks, and the loops that are spread over them. Part of <ripple.h>.

#ifndef LANEWISE_RIPPLE_INTERNAL_BLOCKS_H
#define LANEWISE_RIPPLE_INTERNAL_BLOCKS_H

#include "declare.h"

/// A grid of lanes. It exists only at compile time.
typedef struct ripple_block_shape *ripple_block_t;

/// `ripple_set_block_shape(0, sizes...)` declares a block with up to ten
/// constant sizes, dimension 0 first.
#define ripple_set_block_shape(...) __ripple_block(__RIPPLE_PAD(0, __VA_ARGS__))
ripple_block_t __ripple_block(uint64_t pe, __RIPPLE_PER_DIMENSION(uint64_t, 0))
    __RIPPLE_CONSTRUCT("block");

/// The former name of ripple_set_block_shape.
ripple_block_t ripple_set_block_size(int pe, ...)
    __attribute__((__unavailable__("use ripple_set_block_shape")));

/// Each lane's position along the constant dimension `dim`.
size_t ripple_id(ripple_block_t block, uint64_t dim) __RIPPLE_CONSTRUCT("id");

/// The extent of the constant dimension `dim`.
size_t ripple_get_block_size(ripple_block_t block, uint64_t dim)
    __RIPPLE_CONSTRUCT("size");

/// How many values of `type` fill a vector register, as a `size_t`. It may size
/// a block. Each version of a multiversioned function has its own answer, so
/// the language does not count it as a constant expression.
#define ripple_native_lanes(...) (__ripple_native_bytes() / sizeof(__VA_ARGS__))
size_t __ripple_native_bytes(void) __RIPPLE_CONSTRUCT("native_bytes");

/// Spreads the iterations of the next `for` loop over the listed dimensions of
/// `block`. Those left after the last full block run under a mask.
#define ripple_parallel(block, ...) __RIPPLE_PARALLEL(, block, __VA_ARGS__)

/// Like ripple_parallel, with a promise that no iterations are left over.
#define ripple_parallel_full(block, ...)                                       \
  __RIPPLE_PARALLEL(NoRemainder, block, __VA_ARGS__)

/// Like ripple_parallel, but the iterations left over run one at a time.
#define ripple_parallel_peel(block, ...)                                       \
  __RIPPLE_PARALLEL(BlockIndependent, block, __VA_ARGS__)

#define __RIPPLE_PARALLEL(clause, block, ...)                                  \
  __RIPPLE_ANNOTATE((void)(block), ripple parallel Block(block) Dims(          \
                                       __VA_ARGS__) IgnoreNullStmts clause)
#define __RIPPLE_PRAGMA(...) _Pragma(#__VA_ARGS__)

// Clang alone would ignore the pragma. It then stands behind a construct, which
// is an error to compile, and `uses` shows editors what the pragma reads.
// clang-format off
#if __RIPPLE_HAS_PLUGIN
#define __RIPPLE_ANNOTATE(uses, ...) __RIPPLE_PRAGMA(__VA_ARGS__)
#else
#define __RIPPLE_ANNOTATE(uses, ...)                                           \
  switch (uses, __ripple_native_bytes())                                       \
  default:                                                                     \
    _Pragma("clang diagnostic push")                                           \
    _Pragma("clang diagnostic ignored \"-Wunknown-pragmas\"")                  \
    __RIPPLE_PRAGMA(__VA_ARGS__)                                               \
    _Pragma("clang diagnostic pop")
#endif
// clang-format on

// What the pragma puts into the header of its loop.
void __ripple_loop(uint64_t tag, ripple_block_t block, uint64_t remainder,
                   uint64_t dim) __RIPPLE_CONSTRUCT("loop");
__RIPPLE_BOOL __ripple_loop_test(uint64_t tag, __RIPPLE_BOOL condition)
    __RIPPLE_CONSTRUCT("loop_test");
void __ripple_loop_step(uint64_t tag) __RIPPLE_CONSTRUCT("loop_step");

/// `ripple_parallel_idx(block, dimensions...)` is the number of blocks that the
/// enclosing loop with that annotation has finished.
#define ripple_parallel_idx(...)                                               \
  __RIPPLE_APPLY(__RIPPLE_PARALLEL_IDX, __RIPPLE_PAD(63, __VA_ARGS__))
#define __RIPPLE_PARALLEL_IDX(block, a, b, c, d, e, f, g, h, i, j)             \
  __ripple_parallel_idx(                                                       \
      block,                                                                   \
      (1ULL << (a) | 1ULL << (b) | 1ULL << (c) | 1ULL << (d) | 1ULL << (e) |   \
       1ULL << (f) | 1ULL << (g) | 1ULL << (h) | 1ULL << (i) | 1ULL << (j)) &  \
          ~(1ULL << 63))
size_t __ripple_parallel_idx(ripple_block_t block, uint64_t dims)
    __RIPPLE_CONSTRUCT("parallel_idx");

#endif
