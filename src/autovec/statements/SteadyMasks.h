/// \file
/// Gives a co-iterated loop a mask that changes only when a lane leaves:
///
///     do                               do
///       body under mask                  do body under mask
///       mask &= goes on          =>      while all of mask go on
///     while any(mask)                    mask &= goes on
///                                      while any(mask)
///
/// On the left each load waits for the test of the iteration before, while the
/// scalar loops ran ahead on predicted branches. With a few lanes, a branch for
/// each one that leaves is cheaper.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_STEADYMASKS_H
#define LANEWISE_AUTOVEC_STATEMENTS_STEADYMASKS_H

#include "block/widen/Values.h"

namespace lanewise::autovec::pack {

struct DivergentLoop {
  /// The loop of the template.
  const pssa::Loop *Scalar;
  /// The mus of the vector loop that say which lanes remain.
  block::Block Remaining;
};

/// Emits \p Widened, which is in no list, in its new form.
void emitSteadily(block::Builder &B, block::ValueTable &Values,
                  pssa::Loop &Widened, const DivergentLoop &From);

} // namespace lanewise::autovec::pack

#endif
