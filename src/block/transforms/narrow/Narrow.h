/// \file
/// Undoes C's promotion of bytes and shorts, where no result changes.
///
///     a32 = zext a; b32 = zext b             a16 = zext a; b16 = zext b
///     x = (a32 * 3 + b32) >> 2         =>    x = (a16 * 3 + b16) >> 2
///     store trunc x                          store trunc x
///
/// An operation gets the fewest bits that hold either its value or as much of
/// it as its users read.

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_NARROW_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_NARROW_H

#include "block/transforms/narrow/Ranges.h"
#include "target/Target.h"

namespace lanewise::block {

/// Leaves casts for InstCombine to clear up. Returns whether \p F changed.
bool narrowArithmetic(llvm::Function &F, const Target &Machine);

/// For each block, about how many operations on registers that would leave.
llvm::DenseMap<const llvm::BasicBlock *, double>
operationsOnceNarrowed(llvm::Function &F, const Target &Machine,
                       const Ranges &Known);

} // namespace lanewise::block

#endif
