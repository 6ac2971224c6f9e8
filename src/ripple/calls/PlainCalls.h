/// \file
/// Finds the inlined plain calls that have to run lane by lane after all.
///
/// Inlined, a callee's statements each run for all lanes at once. That gives
/// what one call per lane would, unless the callee has an effect that the lanes
/// share.

#ifndef LANEWISE_RIPPLE_CALLS_PLAINCALLS_H
#define LANEWISE_RIPPLE_CALLS_PLAINCALLS_H

#include "ripple/calls/Inline.h"
#include "ripple/shapes/Inference.h"

namespace lanewise::ripple {

/// Returns whether it added to \p Choices, in which case \p F must be redone.
bool reviseCalls(const llvm::Function &F, const Inferred &Facts,
                 const Candidates &Vectors, CallChoices &Choices);

} // namespace lanewise::ripple

#endif
