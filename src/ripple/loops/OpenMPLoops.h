/// \file
/// Annotations on a loop that OpenMP shares out.
///
/// The header of such a loop must stay as it was written, so the pragma puts
/// its `loop` and `loop_step` calls at the top of the body, with no
/// `loop_test`. Clang emits that body in a plain loop over one thread's chunk,
/// and that is the loop to spread over lanes.

#ifndef LANEWISE_RIPPLE_LOOPS_OPENMPLOOPS_H
#define LANEWISE_RIPPLE_LOOPS_OPENMPLOOPS_H

#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// Moves such calls to where LoopHeader expects them, if the loop has the form.
void annotateOpenMPLoops(llvm::Function &F);

} // namespace lanewise::ripple

#endif
