/// \file
/// Works out the operations whose operands are constants, which LLVM cannot see
/// into. Most come from conditions on the index of a lane.

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONSTANTS_H
#define LANEWISE_BLOCK_TRANSFORMS_CONSTANTS_H

#include "llvm/IR/Function.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool foldConstants(llvm::Function &F);

} // namespace lanewise::block

#endif
