/// \file
/// Whether a vector candidate may run for lanes that are not active.

#ifndef LANEWISE_RIPPLE_CALLS_PURITY_H
#define LANEWISE_RIPPLE_CALLS_PURITY_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// Whether \p Fn has no effect and cannot trap, whatever its arguments hold. It
/// may touch the memory of \p Vectors, the parameters that the ABI made
/// pointers of. Its loops are taken to end.
bool isHarmless(const llvm::Function &Fn,
                const llvm::SmallPtrSetImpl<const llvm::Value *> &Vectors);

} // namespace lanewise::ripple

#endif
