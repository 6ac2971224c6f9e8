/// \file
/// Functions that exist once for each of several CPUs.
///
/// Clang emits a multiversioned function as its versions, and an ifunc whose
/// resolver returns the first of them that the CPU can run.

#ifndef LANEWISE_RIPPLE_CALLS_VERSIONS_H
#define LANEWISE_RIPPLE_CALLS_VERSIONS_H

#include "llvm/IR/InstrTypes.h"

namespace lanewise::ripple {

class Candidates;

/// The functions that calling \p Callee may run, the most demanding first:
/// itself, or its versions, or none if it is only known at run time.
llvm::SmallVector<llvm::Function *, 1> versionsOf(llvm::Value *Callee);

/// The best of those that any CPU can run if it runs the function that holds
/// \p Call. Null if there is none.
llvm::Function *versionFor(const llvm::CallBase &Call);

/// The ifuncs of \p M that no other file relies on, with their resolvers and
/// aliases, if a version satisfies \p IsOfInterest.
llvm::SmallVector<llvm::GlobalValue *>
discardableDispatchers(llvm::Module &M,
                       llvm::function_ref<bool(llvm::Function *)> IsOfInterest);

/// Where a function with a target of its own calls Ripple code that has none,
/// makes it call a copy that has its target. Otherwise only the outermost
/// function of a kernel would use the wider registers. A function that is
/// passed as a callback, as an OpenMP region is, counts as called.
void spreadTargets(llvm::Module &M, Candidates &Vectors);

} // namespace lanewise::ripple

#endif
