/// \file
/// Reports code whose shapes agree, but which provably does not do what it
/// says. A dependence that rests on a run-time address is let through.

#ifndef LANEWISE_RIPPLE_MISTAKES_MISTAKES_H
#define LANEWISE_RIPPLE_MISTAKES_MISTAKES_H

#include "ripple/mistakes/Nesting.h"

namespace lanewise::ripple {

/// Accesses to memory whose order in a block is not that of the iterations.
void checkMemoryOrder(const AnnotatedLoop &Loop, const Nesting &Code,
                      Diagnostics &Diags);

/// Effects that are had for other iterations than those that get to them.
void checkEffectCounts(const AnnotatedLoop &Loop, const Nesting &Code,
                       Diagnostics &Diags);

/// Locals that are meant to pass from each iteration to the next, and of which
/// each lane has its own.
void checkCarriedLocals(const AnnotatedLoop &Loop, const Nesting &Code,
                        Diagnostics &Diags);

/// A scalar that \p Reduction would count once for each lane.
void checkReducedSum(const llvm::CallBase &Reduction, const Nesting &Code,
                     Diagnostics &Diags);

/// An active lane of a shuffle, a rotation or a permutation that reads what was
/// never loaded.
void checkMovedLanes(const llvm::CallBase &Move, const Nesting &Code,
                     Diagnostics &Diags);

/// All of those. Requires: checkShapes has found no error.
void checkMistakes(pssa::Function &Body, const Inferred &Facts,
                   Diagnostics &Diags);

} // namespace lanewise::ripple

#endif
