/// \file
/// <ripple_sme_veclib.h> where there is no ZA. Its vector candidates then have
/// no bodies, and are emitted in place for the target of the function that
/// calls.

#ifndef LANEWISE_RIPPLE_MATRIXLIBRARY_H
#define LANEWISE_RIPPLE_MATRIXLIBRARY_H

#include "ripple/Candidates.h"
#include "simd/Block.h"

namespace lanewise::ripple {

/// On a function that the header's `__arm_new("za")` marks.
inline constexpr llvm::StringLiteral NewAccumulatorAttr = "lanewise-new-za";

/// Turns those marks into attributes, which copies of a function inherit.
void readAccumulatorMarks(llvm::Module &M);
/// Gives each function that has the attribute an accumulator of its own.
void giveOwnAccumulators(llvm::Module &M);

bool isMatrixOperation(const Candidate &Vector);
/// Returns the result, or a scalar if there is none.
simd::Block emitMatrixOperation(simd::Emitter &E, const Candidate &Vector,
                                llvm::ArrayRef<simd::Block> Args);

} // namespace lanewise::ripple

#endif
