/// \file
/// Which functions hold vector code of ours. The passes that follow the emitter
/// leave the others as Clang has them.
///
/// The mark has two halves. A call of `llvm.sideeffect`, which Clang never
/// emits and which becomes no instruction, goes wherever the code is inlined.
/// An attribute goes to the parts that a function is split into.

#ifndef LANEWISE_SUPPORT_MARKS_H
#define LANEWISE_SUPPORT_MARKS_H

#include "llvm/IR/PassManager.h"

namespace lanewise {

void markVectorized(llvm::Function &F);

bool isVectorized(const llvm::Function &F);

/// Notes that \p F runs only once its vectors have been found to have \p Bits.
void markLengthVersion(llvm::Function &F, unsigned Bits);

/// Those bits, or 0.
unsigned lengthOfVersion(const llvm::Function &F);

inline bool isLengthVersion(const llvm::Function &F) {
  return lengthOfVersion(F) != 0;
}

/// Gives both halves to a function that has come by one. It runs before the
/// function is itself inlined.
struct RenewMarkPass : llvm::PassInfoMixin<RenewMarkPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise

#endif
