/// \file
/// How many instructions a constant shuffle takes. LLVM's own figure allows for
/// the worst mask of a kind, and is two or three times too high for most.

#ifndef LANEWISE_BLOCK_COST_SHUFFLES_H
#define LANEWISE_BLOCK_COST_SHUFFLES_H

#include "target/Target.h"

namespace lanewise::block {

struct ShuffleSteps {
  double Moves = 0;
  /// Those that keep each lane in its place, and so run on any vector unit.
  double Blends = 0;
};

/// If its lanes had \p Bits. Requires: it is of a fixed size.
ShuffleSteps stepsOf(const llvm::ShuffleVectorInst &Shuffle, unsigned Bits,
                     const Target &Machine);

} // namespace lanewise::block

#endif
