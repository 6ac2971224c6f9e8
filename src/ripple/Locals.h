/// \file
/// Decides which of the locals that are left in memory have a copy per lane.

#ifndef LANEWISE_RIPPLE_LOCALS_H
#define LANEWISE_RIPPLE_LOCALS_H

#include "ripple/Inference.h"

namespace lanewise::ripple {

/// The locals that \p Address may point into.
llvm::SmallVector<const llvm::AllocaInst *, 2>
localsAt(const llvm::Value *Address);

/// The address that \p I stores to, if it is a store, a copy or a fill.
const llvm::Value *storedAddress(const llvm::Instruction &I);

/// Visits each write in \p F to a local, with the shape in which it needs the
/// local to be copied.
void forEachCopiedLocal(
    llvm::Function &F, const Inferred &Facts, Sources &Functions,
    llvm::function_ref<void(const llvm::AllocaInst &, const simd::Shape &)>
        Visit);

} // namespace lanewise::ripple

#endif
