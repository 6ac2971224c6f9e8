/// \file
/// Adds up the lanes of a sum as late as it can: once for several totals, and
/// after a loop and not in it. It goes past scaling too, and past a conversion
/// to float where sums of floats may be regrouped.
///
///     loop:                                   loop:
///       s = s + k * reduce.add x      =>        v = v + k * x
///     use s                                   use s + reduce.add v

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_DEFERTOTALS_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_DEFERTOTALS_H

#include "target/Target.h"

#include "llvm/IR/PassManager.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool deferTotals(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                 const Target &Machine);

} // namespace lanewise::block

#endif
