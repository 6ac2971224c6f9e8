/// \file
/// Scalar code whose values have shapes: what each front end hands to the
/// widener.

#ifndef LANEWISE_BLOCK_SHAPES_SHAPES_H
#define LANEWISE_BLOCK_SHAPES_SHAPES_H

#include "block/ir/Shape.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace lanewise::block {

/// The lanes of each instruction, mu and output.
struct Shapes {
  Shape operator[](const llvm::Value *V) const { return Of.lookup(V); }

  /// Absent means scalar. An instruction with no result has the shape in which
  /// it runs, and an alloca with a shape is one object for each lane.
  llvm::DenseMap<const llvm::Value *, Shape> Of;
  /// For an alloca whose copies alternate element by element, the size of an
  /// element. Offsets into it must be scaled by the number of copies.
  llvm::DenseMap<const llvm::Value *, uint64_t> Interleaved;
  /// Where a phi has fewer dimensions than its gates, several may hold at once.
  /// The value named here wins, or else the one behind the most tests.
  llvm::DenseMap<const llvm::PHINode *, const llvm::Value *> Preferred;
};

} // namespace lanewise::block

#endif
