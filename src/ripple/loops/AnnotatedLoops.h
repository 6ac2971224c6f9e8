/// \file
/// Rewrites each annotated loop as a loop over blocks:
///
///     n = trip count;  s = lanes in the block
///     for (base = 0; base < n - n % s; base += s)
///       { counter = start + step * (base + lane); body }
///     if (n % s != 0 && implicit(lane < n % s))
///       { counter = start + step * (base + lane); body }
///     counter = start + step * n

#ifndef LANEWISE_RIPPLE_LOOPS_ANNOTATEDLOOPS_H
#define LANEWISE_RIPPLE_LOOPS_ANNOTATEDLOOPS_H

#include "ripple/diagnostics/Diagnostics.h"

namespace lanewise::ripple {

class Sources;

/// Returns false after an error, and then leaves \p F in no state to be used.
///
/// Requires: no local has been promoted to a register, and the blocks are in
///           source order.
bool expandAnnotatedLoops(llvm::Function &F, Sources &Functions,
                          Diagnostics &Diags);

} // namespace lanewise::ripple

#endif
