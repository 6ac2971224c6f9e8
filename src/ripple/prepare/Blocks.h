/// \file
/// Traces a `ripple_block_t` back to its declaration.

#ifndef LANEWISE_RIPPLE_PREPARE_BLOCKS_H
#define LANEWISE_RIPPLE_PREPARE_BLOCKS_H

#include "block/ir/Shape.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::ripple {

struct DeclaredBlock {
  bool operator==(const DeclaredBlock &) const = default;

  /// An extent above the limit on lanes reads as one more than the limit.
  block::Shape Lanes;
  /// How many extents were written, counting those of 1.
  unsigned Rank = 0;
};

/// The block that \p Handle is on every path, if its extents are constants.
std::optional<DeclaredBlock> declaredBlock(const llvm::Value *Handle);

/// The shape of \p Handle, or a scalar if it has no declaration.
block::Shape lanesOfBlock(const llvm::Value *Handle);

/// The dimension along which a call of `stack` lays its values.
unsigned stackedDim(const llvm::CallBase &Stack);

/// Declares a block at \p B.
llvm::Value *declareBlock(llvm::IRBuilderBase &B, const DeclaredBlock &Block);

/// Makes \p F fit to run as it stands, not specialised for any caller, where a
/// block that it is passed has one lane. Returns whether it has only such
/// blocks.
bool giveCallersBlocksOneLane(llvm::Function &F);

/// The highest rank of the blocks that \p F declares.
unsigned highestRank(llvm::Function &F);

} // namespace lanewise::ripple

#endif
