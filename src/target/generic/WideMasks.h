/// \file
/// Keeps masks as wide as their data from one basic block to the next.
///
/// On a target with no mask registers for fixed vectors, the back end gives a
/// `<8 x i1>` that leaves its block the narrowest type that is legal. It then
/// packs every comparison, and unpacks it again for every blend. This does the
/// logic on integers whose lanes are 0 or -1 instead:
///
///     m = phi <8 x i1> ...            m = phi <8 x i32> ...
///     n = and m, (x < y)        =>    n = and m, sext (x < y)
///     z = select n, x, y              z = select (n < 0), x, y
///
/// No optimizer may follow, as it would undo this.

#ifndef LANEWISE_TARGET_GENERIC_WIDEMASKS_H
#define LANEWISE_TARGET_GENERIC_WIDEMASKS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::generic {

struct WideMasksPass : llvm::PassInfoMixin<WideMasksPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::generic

#endif
