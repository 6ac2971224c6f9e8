/// \file
/// Removes the freezes that shield masked loads from InstCombine, so that the
/// back end can merge the loads with their users.

#ifndef LANEWISE_TARGET_GENERIC_THAWLOADS_H
#define LANEWISE_TARGET_GENERIC_THAWLOADS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::generic {

/// No optimizer may follow.
struct ThawLoadsPass : llvm::PassInfoMixin<ThawLoadsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::generic

#endif
