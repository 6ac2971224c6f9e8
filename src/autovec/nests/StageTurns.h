/// \file
/// The serial part of a loop in a stage. It becomes one marker, whose operands
/// are computed in vectors, and then a copy of that part for each lane:
///
///     x = sqrt(a[i]) * w[i]       x = sqrt(a[i..i+3]) * w[i..i+3]
///     y = fma(y, k, x)       =>   y0 = fma(y, k, x[0]); y1 = fma(y0, k, x[1])
///     ... out[i] = y * g              out[i..i+3] = <y0, y1, y2, y3> * g

#ifndef LANEWISE_AUTOVEC_NESTS_STAGETURNS_H
#define LANEWISE_AUTOVEC_NESTS_STAGETURNS_H

#include "autovec/nests/StageRecurrences.h"
#include "block/widen/Values.h"

namespace lanewise::autovec {

/// Replaces the copies of its members by markers. \p CopyOf gives what stands
/// in the stage for a value of the function. For each Serial recurrence, which
/// starts with the matching scalar of \p Initial, it sets that of \p Final.
void markTurns(Stage &Copy, const StageBlocks &Blocks,
               llvm::function_ref<llvm::Value *(llvm::Value *)> CopyOf,
               llvm::ArrayRef<llvm::Value *> Initial,
               llvm::MutableArrayRef<llvm::Value *> Final);

struct Turns {
  /// Emits the code for the marker \p Call.
  static Turns take(const Stage &Copy, llvm::CallInst &Call, block::Builder &B,
                    block::ValueTable &Values);

  /// What each member is in each lane.
  std::vector<llvm::SmallVector<llvm::Value *>> Lanes;
  /// What each recurrence comes to.
  llvm::SmallVector<llvm::Value *> After;
};

} // namespace lanewise::autovec

#endif
