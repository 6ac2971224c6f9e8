/// \file
/// Running one pass from inside another.

#ifndef LANEWISE_SUPPORT_PASSES_H
#define LANEWISE_SUPPORT_PASSES_H

#include "llvm/IR/PassManager.h"

namespace lanewise {

template <typename Pass>
void runPass(Pass &&Own, llvm::Function &F, llvm::FunctionAnalysisManager &AM) {
  AM.invalidate(F, Own.run(F, AM));
}

} // namespace lanewise

#endif
