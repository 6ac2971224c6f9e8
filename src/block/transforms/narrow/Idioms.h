/// \file
/// Restates the spellings of fixed-point arithmetic that InstCombine leaves, in
/// the forms that narrowing and the back ends know.

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_IDIOMS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_IDIOMS_H

#include "llvm/IR/Function.h"

namespace lanewise::block {

/// Leaves the old code for others to delete. Returns whether \p F changed.
bool restateIdioms(llvm::Function &F);

} // namespace lanewise::block

#endif
