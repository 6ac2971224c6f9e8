/// \file
/// Tells the programmer what shape each line of source has.

#ifndef LANEWISE_BLOCK_SHAPES_SURVEY_H
#define LANEWISE_BLOCK_SHAPES_SURVEY_H

#include "block/shapes/Propagate.h"
#include "support/Remarks.h"
#include "target/Target.h"

namespace lanewise::block {

/// Remarks on the shape, registers and mask of each line of \p Body, and on how
/// lanes go through its loops. Requires: it has not been widened yet.
void remarkOnShapes(const Reporter &Remarks, const pssa::Function &Body,
                    const Propagated &Facts, const Target &Machine);

} // namespace lanewise::block

#endif
