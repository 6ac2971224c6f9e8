/// \file
/// Keeps a sum over the rows of a block in lanes, and adds those up once.
///
///     loop:                              loop:
///       s = s + reduce.add x      =>       v = v + x
///     use s                              use s + reduce.add v

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_DEFERTOTALS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_DEFERTOTALS_H

#include "target/Target.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool deferTotals(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                 const Target &Machine);

} // namespace lanewise::block

#endif
