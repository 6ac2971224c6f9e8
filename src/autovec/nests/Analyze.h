/// \file
/// Decides whether the iterations of a loop may be lanes. Changes nothing.

#ifndef LANEWISE_AUTOVEC_NESTS_ANALYZE_H
#define LANEWISE_AUTOVEC_NESTS_ANALYZE_H

#include "autovec/nests/Facts.h"

namespace lanewise::autovec {

std::optional<Refusal> analyzeLoop(LoopFacts &Facts, const Analyses &With);

/// All that keeps any part of \p L from lanes, for a loop that has been
/// refused.
llvm::SmallVector<Refusal> findObstacles(llvm::Loop &L, const Analyses &With);

/// Only as far as its exits, recurrences and addresses, whatever they are.
std::optional<Refusal> describeLoop(LoopFacts &Facts, const Analyses &With);

} // namespace lanewise::autovec

#endif
