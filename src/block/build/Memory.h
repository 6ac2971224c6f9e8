/// \file
/// Builds loads and stores of blocks, of any element and with one lane too.

#ifndef LANEWISE_BLOCK_BUILD_MEMORY_H
#define LANEWISE_BLOCK_BUILD_MEMORY_H

#include "block/build/Mask.h"

namespace lanewise::block {

Block load(Builder &B, Access Where, const Mask &Active = {});
void store(Builder &B, Access Where, const Block &Value,
           const Mask &Active = {});

/// A new stack array that holds \p Value in flat order.
llvm::AllocaInst *spill(Builder &B, const Block &Value);

} // namespace lanewise::block

#endif
