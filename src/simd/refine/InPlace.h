/// \file
/// Where all the fields of a record are computed alike from those of other
/// records, does the work in the order of memory, and takes nothing apart.
///
///     r, g = deinterleave p                 x = p * <k, l, k, l, ...>
///     x = interleave r * k, g * l     =>

#ifndef LANEWISE_SIMD_REFINE_INPLACE_H
#define LANEWISE_SIMD_REFINE_INPLACE_H

#include "llvm/IR/IRBuilder.h"

namespace lanewise::simd {

/// The interleaving of \p Fields in vectors of \p Lanes, or nothing if that
/// would save no shuffles.
llvm::SmallVector<llvm::Value *>
computeInPlace(llvm::IRBuilderBase &B, llvm::ArrayRef<llvm::Value *> Fields,
               unsigned Lanes);

} // namespace lanewise::simd

#endif
