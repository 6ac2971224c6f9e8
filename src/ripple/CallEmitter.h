/// \file
/// Emits the calls of vector candidates and of specialised functions.

#ifndef LANEWISE_RIPPLE_CALLEMITTER_H
#define LANEWISE_RIPPLE_CALLEMITTER_H

#include "ripple/Inference.h"

namespace lanewise::ripple {

/// Makes the call \p I as \p Plan says, under the current predicate. Returns
/// its result, unless nothing uses it.
std::optional<simd::Block> emitCall(simd::Emitter &E, simd::ValueTable &Values,
                                    const llvm::Instruction &I,
                                    const CallPlan &Plan,
                                    const simd::Mask &Active,
                                    const simd::Shape &MaskLanes);

} // namespace lanewise::ripple

#endif
