/// \file
/// Keeps the frame of a locally streaming function in one piece.
///
/// If such a function spills a predicate, LLVM 22 splits its frame. It then
/// saves whole SVE registers on entry, in room that is sized for streaming
/// ones, and overwrites the stack on a machine where those are shorter.
///
/// It splits frames only under the C convention. Swift's is the same but for
/// parameters with Swift's own attributes, so it gives the same code in every
/// other respect, and callers elsewhere need not know.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_STREAMINGFRAMES_H
#define LANEWISE_TARGET_AARCH64_FAULTS_STREAMINGFRAMES_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Only the back end may follow. To an optimizer that has linked in another
/// module, its calls under the C convention would be undefined.
struct StreamingFramesPass : llvm::PassInfoMixin<StreamingFramesPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::aarch64

#endif
