/// \file
/// Emits the calls of vector candidates and of specialised functions.

#ifndef LANEWISE_RIPPLE_CALLS_CALLEMITTER_H
#define LANEWISE_RIPPLE_CALLS_CALLEMITTER_H

#include "block/widen/Values.h"
#include "ripple/shapes/Inference.h"

namespace lanewise::ripple {

/// Makes the call \p I as \p Plan says, under the current predicate. Returns
/// its result, unless nothing uses it.
std::optional<block::Block>
emitCall(block::Builder &B, block::ValueTable &Values,
         const llvm::Instruction &I, const CallPlan &Plan,
         const block::Mask &Active, const block::Shape &MaskLanes);

} // namespace lanewise::ripple

#endif
