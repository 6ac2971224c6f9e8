/// \file
/// Converts as much of a function as can be converted.

#ifndef LANEWISE_PSSA_REGIONS_H
#define LANEWISE_PSSA_REGIONS_H

#include "pssa/IR.h"

namespace lanewise::pssa {

/// Builds \p F, hands it to \p Transform and lowers it. If some blocks hold an
/// obstacle, does so for each of the largest single-entry regions between them;
/// a loop with an obstacle in it is no loop to the regions of its body.
///
/// Requires: findFunctionWideObstacle(F) finds nothing.
void transformRegions(llvm::Function &F,
                      llvm::function_ref<void(Function &)> Transform);

} // namespace lanewise::pssa

#endif
