/// \file
/// Tells the programmer where a shape came from.

#ifndef LANEWISE_RIPPLE_DIAGNOSTICS_EXPLAIN_H
#define LANEWISE_RIPPLE_DIAGNOSTICS_EXPLAIN_H

#include "ripple/shapes/Inference.h"

namespace lanewise::ripple {

/// Adds notes to \p Error that trace the first of \p Dims in the shape of \p V
/// back to the construct, or the merge under a condition, that brought it in.
void explainShape(Diagnostic &Error, const llvm::Value *V, block::DimSet Dims,
                  const Inferred &Facts);

} // namespace lanewise::ripple

#endif
