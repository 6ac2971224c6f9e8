/// \file
/// Lowers the calls of the block IR.

#ifndef LANEWISE_LOWER_OPERATIONS_H
#define LANEWISE_LOWER_OPERATIONS_H

#include "block/ir/Op.h"
#include "lower/lanes/Compress.h"
#include "support/Remarks.h"

namespace lanewise::lower {

/// The registers of the blocks that have been lowered.
class GridTable {
public:
  void define(const llvm::Value &V, Grid Lanes) {
    Known[&V] = std::move(Lanes);
  }
  /// Null if \p V has not been lowered.
  const Grid *find(const llvm::Value *V) const;
  /// \p V, which may be any scalar or vector, laid out as \p Lanes.
  Grid get(Emitter &E, llvm::Value *V, const Layout &Lanes) const;
  Grid get(Emitter &E, llvm::Value *V, const Shape &Whole) const {
    return get(E, V, E.layoutOf(Whole, V->getType()->getScalarType()));
  }
  /// Where one lane of the vector \p V is.
  LaneRef laneOf(llvm::Value *V, unsigned Flat) const;

private:
  llvm::DenseMap<const llvm::Value *, Grid> Known;
};

class OperationLowering {
public:
  OperationLowering(const GridTable &Grids, Reporter &Remarks)
      : Grids(Grids), Remarks(Remarks) {}

  /// Returns an empty grid if there is no result.
  Grid lower(Emitter &E, llvm::CallInst &Call, const block::Op &Own);
  /// Likewise, for an access.
  Grid lower(Emitter &E, const block::Access &Meant);

private:
  Grid entryIndices(Emitter &E, const block::Access &Load);
  void remark(const Access &Where, bool IsLoad, bool IsScattered);
  bool hasRoomForLanes(const Emitter &E, const Access &Where, bool IsLoad);

  const GridTable &Grids;
  Reporter &Remarks;
  /// How many lanes each basic block stores singly.
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> SingleStores;
  llvm::DenseMap<const llvm::Value *, Compressed> Compressions;
};

} // namespace lanewise::lower

#endif
