/// \file
/// Finds the arithmetic that is wider than its data, and chooses how its lanes
/// are to be shared out.

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_WIDEREGION_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_WIDEREGION_H

#include "block/transforms/narrow/Halves.h"
#include "block/transforms/narrow/PairProducts.h"
#include "target/Target.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace lanewise::block {

/// Wide operations on each lane alone that are connected to each other.
struct WideRegion {
  llvm::SetVector<llvm::Instruction *> Operations;
  /// The casts from narrow lanes, and to them.
  llvm::SetVector<llvm::Instruction *> Sources, Results;
  /// The other operands that differ from lane to lane.
  llvm::SetVector<llvm::Value *> Entering;
  /// The operations that others use too.
  llvm::SetVector<llvm::Instruction *> Leaving;
  /// The sums that have products to pair.
  llvm::MapVector<llvm::Value *, PairedSum> Sums;
  Order Best = Order::InOrder;
};

/// Those of \p F that are wider than \p Bits.
std::vector<WideRegion> findWideRegions(llvm::Function &F, unsigned Bits,
                                        const Ranges &Known,
                                        llvm::ScalarEvolution &SE,
                                        const Target &Machine);

} // namespace lanewise::block

#endif
