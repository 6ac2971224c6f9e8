/// \file
/// Lets a loop keep a small table in registers, though it has only a pointer to
/// it. Unless all that its indices allow is known to be there, no more is
/// copied than lies between entries that the loop has asked for:
///
///                                 if (any i < low || any i > high)
///     x = gather t[i]      =>       widen low and high; copy[low..high] =
///     t[low..high]
///                                 x = gather copy[i]

#ifndef LANEWISE_BLOCK_TRANSFORMS_CACHETABLES_H
#define LANEWISE_BLOCK_TRANSFORMS_CACHETABLES_H

#include "target/Target.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool cacheTables(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                 const Target &Machine);

} // namespace lanewise::block

#endif
