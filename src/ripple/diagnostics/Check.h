/// \file
/// Reports the mistakes in a function's use of blocks and shapes.

#ifndef LANEWISE_RIPPLE_DIAGNOSTICS_CHECK_H
#define LANEWISE_RIPPLE_DIAGNOSTICS_CHECK_H

#include "ripple/shapes/Inference.h"

namespace lanewise::ripple {

/// Checks the blocks and the constants that constructs are given. Shapes mean
/// nothing unless this passes.
void checkDeclarations(llvm::Function &F, Diagnostics &Diags);

/// Checks that shapes agree, and evaluates the shuffles' index functions.
/// Ensures: unless there is an error, \p F can be widened.
void checkShapes(llvm::Function &F, Inferred &Facts, Diagnostics &Diags);

} // namespace lanewise::ripple

#endif
