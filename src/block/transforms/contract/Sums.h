/// \file
/// Gives fewer lanes to a sum of narrow terms whose lanes are only ever added
/// together, so that one instruction can add several terms to each.
///
///     loop:                                     loop:
///       s = s + zext(a) * sext(b)         =>      s = contract s, a, b
///     reduce.add s    ; 64 lanes                reduce.add s    ; 16 lanes

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_SUMS_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_SUMS_H

#include "target/Target.h"

#include "llvm/IR/PassManager.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool condenseSums(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                  const Target &Machine);

/// Lets two sums take turns where a short loop scales a contraction and adds it
/// to a float, since each addition would wait for the last.
bool alternateSums(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                   const Target &Machine);

} // namespace lanewise::block

#endif
