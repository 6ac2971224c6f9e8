/// \file
/// Divides all lanes by one scalar, as a product with its reciprocal. The one
/// division that is left is the same in each iteration of a loop, and so is
/// moved out of it.

#ifndef LANEWISE_BLOCK_WIDEN_DIVIDE_H
#define LANEWISE_BLOCK_WIDEN_DIVIDE_H

#include "block/build/Builder.h"

namespace lanewise::block {

/// \p Original is a quotient or a remainder of integers. No divisor traps.
/// Fails for dividends of more than 32 bits.
std::optional<Block> divideByScalar(Builder &B,
                                    const llvm::Instruction &Original,
                                    const Block &Dividend,
                                    llvm::Value *Divisor);

} // namespace lanewise::block

#endif
