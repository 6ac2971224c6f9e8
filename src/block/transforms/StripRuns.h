/// \file
/// Finds the instructions on large blocks that can share a loop over strips.

#ifndef LANEWISE_BLOCK_TRANSFORMS_STRIPRUNS_H
#define LANEWISE_BLOCK_TRANSFORMS_STRIPRUNS_H

#include "block/ir/Shape.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"

namespace lanewise::block {

/// A strip is some positions along the last dimension of the shape.
struct StripRun {
  /// Whether \p Member is a reduction to which every strip contributes.
  bool isSummedAcross(const llvm::Instruction &Member) const;

  llvm::SetVector<llvm::Instruction *> Members;
  /// Flat, unless an operation among them has said otherwise.
  Shape Whole;
  bool IsShaped = false;
  /// The loop may stand just before this, which follows them all.
  llvm::Instruction *End = nullptr;
};

/// The runs of \p Code in order, on blocks of more than \p MaxLanes.
llvm::SmallVector<StripRun, 0>
findRuns(llvm::BasicBlock &Code, unsigned MaxLanes, llvm::AAResults &Aliases);

} // namespace lanewise::block

#endif
