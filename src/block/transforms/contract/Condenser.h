/// \file
/// Rewrites one set of partial sums that are connected to each other.
///
/// It first puts the lanes in an order in which those that a total adds
/// together come one after another. Each lane of the new sums then stands for
/// several of those.

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_CONDENSER_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_CONDENSER_H

#include "block/transforms/contract/Products.h"
#include "block/transforms/contract/Views.h"

namespace lanewise::block {

/// Whether \p I adds up wide integers or floats along some dimensions.
bool isTotal(const llvm::Instruction &I);

/// \p Members is in an order where only phis precede their operands. Returns
/// the new totals, and leaves the old code in place.
llvm::SmallVector<std::pair<llvm::Instruction *, llvm::Value *>>
condense(llvm::ArrayRef<llvm::Instruction *> Members, const Ranges &Known,
         Views &Lanes, const Target &Machine);

/// If \p V is `c ? sum + term : sum`, as under a mask, the addition.
llvm::Instruction *maskedUpdateOf(llvm::Value *V);

} // namespace lanewise::block

#endif
