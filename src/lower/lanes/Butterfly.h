/// \file
/// Shares the work of building registers that each draw on the same many
/// sources, as in a transposition. Built one by one, n of them take n * (n - 1)
/// shuffles. A butterfly network takes n * log n:
///
///     a0 a1 a2 a3      a0 c0 a1 c1      a0 b0 c0 d0
///     b0 b1 b2 b3  =>  b0 d0 b1 d1  =>  a1 b1 c1 d1
///     c0 c1 c2 c3      a2 c2 a3 c3      a2 b2 c2 d2
///     d0 d1 d2 d3      b2 d2 b3 d3      a3 b3 c3 d3

#ifndef LANEWISE_LOWER_LANES_BUTTERFLY_H
#define LANEWISE_LOWER_LANES_BUTTERFLY_H

#include "lower/Emitter.h"

namespace lanewise::lower {

/// The lanes of a register that is yet to be built.
using Recipe = std::vector<LaneRef>;

/// Emits all the stages but the last, and makes \p Wanted refer to their lanes.
void shareShuffles(llvm::IRBuilderBase &B, llvm::MutableArrayRef<Recipe> Wanted,
                   llvm::Type *Element);

} // namespace lanewise::lower

#endif
