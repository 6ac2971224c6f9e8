/// \file
/// Finds where a mask becomes the bits of an integer, or the reverse, and
/// spares the wide lanes that C spells that with:
///
///     reduce.or zext(c) << <0, 1, ...>    =>    reduce.or c ? <1, 2, ...> : 0
///     splat(w) >> <0, 1, ...> & 1         =>    zext of the bits of w
///
/// The lowering makes a move of the mask of the first.

#ifndef LANEWISE_BLOCK_TRANSFORMS_MASKBITS_H
#define LANEWISE_BLOCK_TRANSFORMS_MASKBITS_H

#include "target/Target.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool restateMaskBits(llvm::Function &F, const Target &Machine);

/// The mask whose bits \p I gives, or null.
llvm::Value *maskBehindBits(const llvm::Instruction &I);

} // namespace lanewise::block

#endif
