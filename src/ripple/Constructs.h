/// \file
/// How Ripple source reaches the IR: as calls of functions that have no body.
///
/// A construct's symbol is `lanewise.NAME` or `lanewise.NAME.SUFFIX`. The
/// suffix tells overloads apart, and starts with `s` if the elements are signed
/// integers. Below, T is an element type, `block` is a pointer, and parameters
/// with no type are 64-bit integers that must fold to constants.

#ifndef LANEWISE_RIPPLE_CONSTRUCTS_H
#define LANEWISE_RIPPLE_CONSTRUCTS_H

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace lanewise::ripple {

enum class Construct : uint8_t {
  // Written by the programmer, through ripple.h.
  Block,       ///< block block(pe, s0, ..., s9)
  Id,          ///< i64 id(block, dim)
  Size,        ///< i64 size(block, dim)
  Reduce,      ///< T reduceOP(dims, T), for OP as in simd::Combiner
  Scan,        ///< T scanOP(dims, T)
  Broadcast,   ///< T broadcast(block, dims, T)
  Slice,       ///< T slice(T, i0, ..., i9)
  Shuffle,     ///< T shuffle(T, ptr fn)
  ShufflePair, ///< T shuffle_pair(T, T, ptr fn)
  Permute,     ///< T permute(T, i64 index)
  Rotate,      ///< T rotate(T, i64 amount)
  Compress,    ///< T compress(i1, T)
  Expand,      ///< T expand(i1, T)
  Stack,       ///< T stack(block, T, ...), the rest promoted as C does
  Reshape,     ///< T reshape(block, T)
  Reinterpret, ///< U reinterp(block, T)
  FromVector,  ///< T from_vec(block, ptr elements, count, i1 exact)
  ToVector,    ///< void to_vec(ptr elements, count, i1 exact, T)
  AddSat,      ///< T add_sat(T, T)
  SubSat,      ///< T sub_sat(T, T)
  ShlSat,      ///< T shl_sat(T, T)
  Align,       ///< ptr align(ptr, bytes, i0, ..., i9)
  ParallelIdx, ///< i64 parallel_idx(block, dims)

  // Put into the header of an annotated loop by the pragma:
  //   for (init; loop(...), loop_test(tag, cond); loop_step(tag), inc)
  // There is one `loop` per dimension, the fastest first.
  Loop,     ///< void loop(tag, block, Remainder, dim)
  LoopTest, ///< i1 loop_test(tag, i1)
  LoopStep, ///< void loop_step(tag)

  // What an annotated loop expands to.
  LoopId,    ///< i64 loop_id(block, dim): an id that the programmer never wrote
  TripCount, ///< i64 trip_count(dims, i64), which must not vary along dims
  Implicit,  ///< i1 implicit(i1): a condition that adds no dimensions
  Exits,     ///< ptr exits(dims, i32 none): a record of who leaves a block
  Leave,     ///< void leave(ptr exits, i32 lane): records the active lanes
  FirstOut,  ///< i32 first_out(ptr exits): the lowest lane recorded, or none
  Pick,      ///< T pick(dims, i1 chosen, T): the one chosen lane along dims
};

/// What an annotated loop does with the iterations after its last full block.
enum class Remainder : uint8_t { Masked = 0, None = 1, OneByOne = 2 };

/// The `annotate` string on each local declared in an annotated loop's body.
inline constexpr llvm::StringLiteral BodyLocalTag = "lanewise.local";

std::optional<Construct> constructOf(const llvm::Function &F);
/// The construct that \p V calls, if it does.
std::optional<Construct> constructOf(const llvm::Value *V);

} // namespace lanewise::ripple

#endif
