/// \file
/// Widens a Ripple function: the shared widener, and the meaning of each
/// construct.

#ifndef LANEWISE_RIPPLE_WIDENCONSTRUCTS_H
#define LANEWISE_RIPPLE_WIDENCONSTRUCTS_H

#include "ripple/Inference.h"

namespace lanewise::ripple {

/// Requires: checkShapes found no error.
void widen(pssa::Function &Body, const Inferred &Facts,
           const simd::Target &Machine);

} // namespace lanewise::ripple

#endif
