/// \file
/// What LLVM's own instructions mean in the block IR, and the shapes of blocks.

#ifndef LANEWISE_BLOCK_IR_VALUES_H
#define LANEWISE_BLOCK_IR_VALUES_H

#include "block/ir/Op.h"
#include "llvm/ADT/DenseMap.h"

namespace lanewise::block {

/// A vector of one lane is left alone, since a block of one is a scalar.
bool isBlock(const llvm::Value *V);

enum class Role : uint8_t {
  /// It is no part of the block IR, and sees a block as one vector.
  Foreign,
  /// It treats each lane alone. So does a phi.
  Lanewise,
  /// It picks known lanes: a shuffle, an insertion or an extraction.
  Move,
  /// A cast between vectors with different numbers of lanes.
  Reinterpret,
  /// A plain load or store.
  Dense,
  Operation,
};

Role roleOf(const llvm::Instruction &I);

/// The shape in which \p Own sees \p V, one of its operands or its result.
Shape shapeIn(const Op &Own, const llvm::Value &V);

} // namespace lanewise::block

#endif
