/// \file
/// Finds the one kind of merge that does not take on all of its condition's
/// dimensions: an `if` with no `else` that updates a local from a reduction.
///
///     if (v < n)
///       total += ripple_reduceadd(1, a[v]);    // total stays scalar

#ifndef LANEWISE_RIPPLE_SHAPES_REDUCEDUPDATES_H
#define LANEWISE_RIPPLE_SHAPES_REDUCEDUPDATES_H

#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// Wraps the updated value in `reduced`, with the dimensions that were reduced.
void markReducedUpdates(llvm::Function &F);

} // namespace lanewise::ripple

#endif
