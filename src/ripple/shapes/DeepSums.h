/// \file
/// Shows a matrix unit the sums of a tile that has a third dimension for their
/// depth. The unit has one element for each result, so a reduction after the
/// loop moves in:
///
///     loop:  s += a * b              =>    loop:  s += reduceadd(a * b)
///     use reduceadd(s)                     use s

#ifndef LANEWISE_RIPPLE_SHAPES_DEEPSUMS_H
#define LANEWISE_RIPPLE_SHAPES_DEEPSUMS_H

#include "block/shapes/Shapes.h"
#include "block/widen/MatrixUnit.h"

namespace lanewise::ripple {

void offerDeepSums(pssa::Function &Body, block::Shapes &Lanes,
                   block::MatrixUnit &Unit);

} // namespace lanewise::ripple

#endif
