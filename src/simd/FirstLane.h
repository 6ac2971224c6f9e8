/// \file
/// Finds the first lane in which a condition holds.
///
/// The lanes after that one may come from memory that was never written. These
/// functions use only instructions through which Valgrind follows each bit, so
/// it sees that such lanes decide nothing.

#ifndef LANEWISE_SIMD_FIRSTLANE_H
#define LANEWISE_SIMD_FIRSTLANE_H

#include "simd/Block.h"

namespace lanewise::simd {

/// Requires: \p Condition has one dimension, whose extent is a power of two.
llvm::Value *hasLane(Emitter &E, const Block &Condition);

/// Its index, as an i64. Requires: likewise, and there is such a lane.
llvm::Value *firstLane(Emitter &E, const Block &Condition);

} // namespace lanewise::simd

#endif
