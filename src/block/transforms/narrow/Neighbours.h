/// \file
/// Tells which vectors hold neighbours in memory, as the taps of a filter do.

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_NEIGHBOURS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_NEIGHBOURS_H

#include "llvm/Analysis/ScalarEvolution.h"

namespace lanewise::block {

/// How many bytes after \p First the load \p Second starts. Fails unless both
/// are alike, have no mask, read rows of even length side by side, and see the
/// same memory.
std::optional<int64_t> distanceBetween(llvm::Value *First, llvm::Value *Second,
                                       llvm::ScalarEvolution &SE);

/// Whether each even lane of \p Second is the lane after it of \p First.
bool isOneLaneOn(llvm::Value *First, llvm::Value *Second,
                 llvm::ScalarEvolution &SE);

/// The load of records of two fields, if \p First and \p Second are those.
llvm::Instruction *recordsOf(llvm::Value *First, llvm::Value *Second);

} // namespace lanewise::block

#endif
