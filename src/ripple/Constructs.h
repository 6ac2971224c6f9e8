/// \file
/// How Ripple source reaches the IR: as calls of functions that have no body.
///
/// A construct's symbol is `lanewise.NAME` or `lanewise.NAME.SUFFIX`. The
/// suffix tells overloads apart, and starts with `s` if the elements are signed
/// integers. Below, T is an element type, `block` is a pointer, and parameters
/// with no type are 64-bit integers that must fold to constants.

#ifndef LANEWISE_RIPPLE_CONSTRUCTS_H
#define LANEWISE_RIPPLE_CONSTRUCTS_H

#include "block/ir/Shape.h"
#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace lanewise::ripple {

enum class Construct : uint8_t {
  // Written by the programmer, through ripple.h.
  Block,       ///< block block(pe, s0, ..., s9)
  Id,          ///< i64 id(block, dim)
  Size,        ///< i64 size(block, dim)
  Reduce,      ///< T reduceOP(dims, T), for OP such as add or min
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
  Position,    ///< i64 position(most, T): each lane's index in flat order
  Carryless,   ///< i64 clmul(i64, i64)
  AddSat,      ///< T add_sat(T, T)
  SubSat,      ///< T sub_sat(T, T)
  ShlSat,      ///< T shl_sat(T, T)
  Align,       ///< ptr align(ptr, bytes, i0, ..., i9)
  ParallelIdx, ///< i64 parallel_idx(block, dims)
  NativeBytes, ///< i64 native_bytes(): the size of a vector register

  // Put into the header of an annotated loop by the pragma:
  //   for (init; loop(...), loop_test(tag, cond); loop_step(tag), inc)
  // There is one `loop` per dimension, the fastest first.
  Loop,     ///< void loop(tag, block, Remainder, dim)
  LoopTest, ///< i1 loop_test(tag, i1)
  LoopStep, ///< void loop_step(tag)

  // Ahead of those, for each thread annotation. The last three pointers are
  // functions of the thread runtime; `claim` is null for a static schedule.
  Share, ///< void share(tag, ptr, i64 chunk, ptr id, ptr size, ptr claim,
         ///< dim...)

  // What an annotated loop expands to.
  Chunk,     ///< i64 chunk(thread dims, i64 trips, i64 size), all scalars
  LoopId,    ///< i64 loop_id(block, dim): an id that the programmer never wrote
  TripCount, ///< i64 trip_count(dims, i64), which must not vary along dims
  Iterations, ///< void iterations(dims, i64 base, i64 lane, i64 trips)
  Unstarted,  ///< i1 unstarted(): see Abandoned.h
  Implicit,   ///< i1 implicit(i1): a condition that adds no dimensions
  Exits,      ///< ptr exits(dims, i32 none): a record of who leaves a block
  Leave,      ///< void leave(ptr exits, i32 lane): records the active lanes
  FirstOut,   ///< i32 first_out(ptr exits): the lowest lane recorded, or none

  // Added on the way to shape inference.
  Pick,      ///< T pick(dims, i1 chosen, T): the first active chosen lane
  Reduced,   ///< T reduced(dims, T): an update that wins if any lane makes it
  Arguments, ///< void arguments(...): what an inlined call was passed
  Copies,    ///< i64 copies(ptr): how many lanes have their own such local
  Collides,  ///< i1 collides(dims, work, ptr): whether two lanes may be equal
  Caught,    ///< i1 caught(): whether block code has just thrown
};

/// What an annotated loop does with the iterations after its last full block.
enum class Remainder : uint8_t { Masked = 0, None = 1, OneByOne = 2 };

/// The `annotate` string on each local declared in an annotated loop's body.
inline constexpr llvm::StringLiteral BodyLocalTag = "lanewise.local";

/// The `pe` of a block whose readers have been given declarations of their own.
/// It may be stored, and still marks a closure that holds it as block code.
inline constexpr uint64_t UnreadBlock = 0x756e72656164;

std::optional<Construct> constructOf(const llvm::Function &F);
/// The construct that \p V calls, if it does.
std::optional<Construct> constructOf(const llvm::Value *V);
/// Whether \p I is a construct that means nothing to one lane alone.
bool needsOtherLanes(const llvm::Instruction &I);

/// The calls of \p Kind in \p F, in the order of its blocks.
llvm::SmallVector<llvm::CallInst *> callsOf(Construct Kind, llvm::Function &F);

llvm::CallInst *createConstruct(llvm::IRBuilderBase &B, Construct Kind,
                                llvm::Type *Result,
                                llvm::ArrayRef<llvm::Value *> Args);

/// The name that the programmer knows the construct by, in quotes.
std::string spellingOf(const llvm::CallBase &Call);

/// Whether the elements of a construct are signed integers.
bool isSigned(const llvm::CallBase &Call);

/// The `llvm.vector.reduce` intrinsic for the operator of a reduction or scan.
llvm::Intrinsic::ID operatorOf(const llvm::CallBase &Call);

/// The argument that is a block, if the construct has one.
const llvm::Use *blockArgument(const llvm::CallBase &Call);

/// The arguments that must be constants, whatever the shapes are.
llvm::SmallVector<llvm::Value *> constantArguments(const llvm::CallBase &Call);

/// Argument \p Index, if it is a constant integer.
std::optional<uint64_t> constantAt(const llvm::CallBase &Call, unsigned Index);

/// Argument \p Index as a set of dimensions; none if it is not a constant.
block::DimSet dimsAt(const llvm::CallBase &Call, unsigned Index);

/// The dimensions in which a slice picks one position.
block::DimSet slicedDims(const llvm::CallBase &Slice);

} // namespace lanewise::ripple

#endif
