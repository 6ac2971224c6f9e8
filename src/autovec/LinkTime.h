/// \file
/// Under link-time optimization, the vectorizer runs in the compiler, so that
/// any linker will do. A loop that calls into another file gets a second chance
/// in a linker that loads the plugin, once the call may have been inlined.

#ifndef LANEWISE_AUTOVEC_LINKTIME_H
#define LANEWISE_AUTOVEC_LINKTIME_H

#include "llvm/Analysis/LoopInfo.h"

namespace lanewise::autovec {

/// Marks the loops that are to get that chance.
struct DeferLoopsPass : llvm::PassInfoMixin<DeferLoopsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

bool isDeferred(const llvm::Loop &L);

} // namespace lanewise::autovec

#endif
