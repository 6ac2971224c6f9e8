/// \file
/// Reductions and prefix scans along chosen dimensions.

#ifndef LANEWISE_LOWER_LANES_REDUCE_H
#define LANEWISE_LOWER_LANES_REDUCE_H

#include "block/ir/Combiner.h"
#include "lower/Emitter.h"

namespace lanewise::lower {

using block::Combiner;

/// Combines the lanes along \p Dims, in no particular order.
Grid reduce(Emitter &E, const Grid &Value, DimSet Dims, Combiner Op);

/// Adds the lanes of \p Terms to \p Sum one by one, in flat order.
llvm::Value *addInOrder(Emitter &E, llvm::Value *Sum, const Grid &Terms);

/// Requires: \p Condition has one dimension, whose extent is a power of two.
llvm::Value *hasLane(Emitter &E, const Grid &Condition);

/// Its index, as an i64. Requires: likewise, and there is such a lane.
llvm::Value *firstLane(Emitter &E, const Grid &Condition);

/// Gives each lane the combination of itself and the lanes before it, in flat
/// order over \p Dims.
Grid scan(Emitter &E, Grid Value, DimSet Dims, Combiner Op);

/// How many of the Booleans \p Chosen hold, as an integer of type \p Ty.
llvm::Value *countLanes(Emitter &E, const Grid &Chosen, llvm::Type *Ty);

/// An integer with a bit for each lane, of at most 64, in flat order.
llvm::Value *bitsOf(Emitter &E, const Grid &Chosen);

} // namespace lanewise::lower

#endif
