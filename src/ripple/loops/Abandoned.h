/// \file
/// The iterations after one that leaves an annotated loop have begun by then.
/// This gives their lanes back the locals that they began with, such as a sum:
///
///     if (!unstarted()) {
///       body
///       if (lane <= first_out()) goto done;
///     }
///     sum = phi(old, new);     =>     sum = old;
///     done:
///
/// The edge round the body is never taken. It is there so that putting locals
/// in registers makes a phi of the old and the new value of each.

#ifndef LANEWISE_RIPPLE_LOOPS_ABANDONED_H
#define LANEWISE_RIPPLE_LOOPS_ABANDONED_H

#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// Requires: no more locals will be promoted to registers.
void undoAbandonedIterations(llvm::Function &F);

} // namespace lanewise::ripple

#endif
