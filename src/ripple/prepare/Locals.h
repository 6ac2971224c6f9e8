/// \file
/// Decides which of the locals that are left in memory have a copy per lane.

#ifndef LANEWISE_RIPPLE_PREPARE_LOCALS_H
#define LANEWISE_RIPPLE_PREPARE_LOCALS_H

#include "ripple/shapes/Inference.h"

namespace lanewise::ripple {

/// Visits each write in \p F to a local, with the shape in which it needs the
/// local to be copied.
void forEachCopiedLocal(
    llvm::Function &F, const Inferred &Facts, Sources &Functions,
    llvm::function_ref<void(const llvm::AllocaInst &, const block::Shape &)>
        Visit);

} // namespace lanewise::ripple

#endif
