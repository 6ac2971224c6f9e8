/// \file
/// The transforms that follow LLVM's simplification of the block IR. By then
/// helpers are inlined, short loops unrolled, and arithmetic in canonical form.

#ifndef LANEWISE_BLOCK_TRANSFORMS_TRANSFORMS_H
#define LANEWISE_BLOCK_TRANSFORMS_TRANSFORMS_H

#include "block/Stages.h"
#include "target/Target.h"

namespace lanewise::block {

struct Transform {
  llvm::StringLiteral Name;
  /// Returns whether the function changed. Its analyses are then out of date.
  bool (*Run)(llvm::Function &, llvm::FunctionAnalysisManager &,
              const Target &);
  /// Whether it runs even where the optimizer does not.
  bool IsAlwaysRun = false;
};

/// In the order in which they run.
llvm::ArrayRef<Transform> allTransforms();

void runTransforms(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                   const Target &Machine, bool Optimize, StageWatcher Stages);

/// Clears up after a transform, and leaves the analyses of \p F up to date.
void tidyUp(llvm::Function &F, llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::block

#endif
