/// \file
/// <ripple_sme_veclib.h> where there is no matrix unit. Its vector candidates
/// then have no bodies, and are emitted in place for the target of the function
/// that calls.

#ifndef LANEWISE_RIPPLE_CALLS_MATRIXLIBRARY_H
#define LANEWISE_RIPPLE_CALLS_MATRIXLIBRARY_H

#include "block/build/Builder.h"
#include "ripple/calls/Candidates.h"

namespace lanewise::ripple {

/// On a function that the header's `__arm_new("za")` marks.
inline constexpr llvm::StringLiteral NewAccumulatorAttr = "lanewise-new-za";

/// Turns those marks into attributes, which copies of a function inherit.
void readAccumulatorMarks(llvm::Module &M);
/// Gives each function that has the attribute an accumulator of its own.
void giveOwnAccumulators(llvm::Module &M);

bool isMatrixOperation(const Candidate &Vector);
/// Returns the result, or a scalar if there is none.
block::Block emitMatrixOperation(block::Builder &B, const Candidate &Vector,
                                 llvm::ArrayRef<block::Block> Args);

} // namespace lanewise::ripple

#endif
