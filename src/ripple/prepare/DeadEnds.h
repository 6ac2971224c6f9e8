/// \file
/// Keeps paths that abort or throw out of the masks of the code after them.
///
/// No lane goes on if any lane takes such a path, so it may as well appear to
/// rejoin the others. It runs for its first lane, as a sequential loop would:
///
///     if (a[v] < 0)                     if (a[v] < 0)
///       fail(a[v]), unreachable    =>     fail(pick(a[v]))
///     rest                              rest

#ifndef LANEWISE_RIPPLE_PREPARE_DEADENDS_H
#define LANEWISE_RIPPLE_PREPARE_DEADENDS_H

#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// Requires: no block code has an invoke.
void rejoinDeadEnds(llvm::Function &F);

} // namespace lanewise::ripple

#endif
