/// \file
/// Widens a Ripple function: the shared widener, and the meaning of each
/// construct.

#ifndef LANEWISE_RIPPLE_SHAPES_WIDENCONSTRUCTS_H
#define LANEWISE_RIPPLE_SHAPES_WIDENCONSTRUCTS_H

#include "ripple/shapes/Inference.h"
#include "target/Target.h"

namespace lanewise::ripple {

/// Requires: checkShapes found no error.
void widen(pssa::Function &Body, Inferred &Facts, const Target &Machine,
           bool RegroupsSums);

} // namespace lanewise::ripple

#endif
