/// \file
/// Traces an address back to the locals that it may point into.

#ifndef LANEWISE_RIPPLE_PREPARE_ORIGINS_H
#define LANEWISE_RIPPLE_PREPARE_ORIGINS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

namespace lanewise::ripple {

/// The locals from whose address \p Address is computed.
llvm::SmallVector<const llvm::AllocaInst *, 2>
localsAt(const llvm::Value *Address);

/// \p Local, and the addresses that are computed from it.
llvm::SetVector<const llvm::Value *> addressesIn(const llvm::AllocaInst &Local);

/// The locals that can be reached from \p Address if it has also passed through
/// memory or calls, and the instructions that may have handed it on.
llvm::SetVector<const llvm::Value *> originsOf(const llvm::Value *Address);

/// The address that \p I stores to, if it is a store, a copy or a fill.
const llvm::Value *storedAddress(const llvm::Instruction &I);

/// The address of the object that \p Call constructs or returns in memory.
const llvm::Value *constructedBy(const llvm::CallBase &Call);

/// The address of the object whose destructor \p Call is.
llvm::Value *destroyedBy(const llvm::CallBase &Call);

} // namespace lanewise::ripple

#endif
