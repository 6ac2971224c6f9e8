/// \file
/// Gives a dimension to a sum of products that has been written out term by
/// term, over the fields of a record or by a short loop:
///
///     a[4i] * b[4i] + ... + a[4i + 3] * b[4i + 3]    =>    reduce.add a * b ;
///     4xn

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_DEPTH_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_DEPTH_H

#include "target/Target.h"

#include "llvm/IR/PassManager.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool findDepth(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
               const Target &Machine);

} // namespace lanewise::block

#endif
