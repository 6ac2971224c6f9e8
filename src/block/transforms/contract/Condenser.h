/// \file
/// Rewrites one set of partial sums in the lanes that SumPlan.h chooses.

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_CONDENSER_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_CONDENSER_H

#include "block/transforms/contract/SumPlan.h"

namespace lanewise::block {

/// Returns the new totals, and leaves the old code in place.
llvm::SmallVector<std::pair<llvm::Instruction *, llvm::Value *>>
condense(llvm::ArrayRef<llvm::Instruction *> Members, const Ranges &Known,
         Views &Lanes, const Target &Machine);

} // namespace lanewise::block

#endif
