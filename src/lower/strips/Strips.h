/// \file
/// Computes blocks that are larger than the register file strip by strip.
///
/// A loop with no side effects runs once for each strip of its results:
///
///     for k:  s[0..63] += ...    =>    for k:  s[0..21] += ...
///                                      for k:  s[22..43] += ...
///                                      for k:  s[44..63] += ...
///
/// If the loop has code that seldom runs, its common case gets a copy first
/// (CommonCase.h).
///
/// Code with no loop is widened one operation at a time. It is put in an order
/// that finishes one register at a time.
///
/// This works on registers, once LLVM has inlined and simplified. By then a
/// scalar helper in the loop is no longer a call, and a local array is no
/// longer memory.

#ifndef LANEWISE_LOWER_STRIPS_STRIPS_H
#define LANEWISE_LOWER_STRIPS_STRIPS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::lower {

struct StripsPass : llvm::PassInfoMixin<StripsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::lower

#endif
