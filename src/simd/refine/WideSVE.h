/// \file
/// Saturating arithmetic and counting a mask's lanes are single instructions in
/// SVE, which the back end does not use for fixed vectors longer than NEON's.

#ifndef LANEWISE_SIMD_REFINE_WIDESVE_H
#define LANEWISE_SIMD_REFINE_WIDESVE_H

#include "simd/Target.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::simd {

/// How many lanes of an SVE predicate are true, as an i64.
llvm::Value *countActive(llvm::IRBuilderBase &B, llvm::Value *Predicate);

/// Puts them in scalable form. Returns whether \p F changed.
bool useWideSVE(llvm::Function &F, const Target &Machine);

} // namespace lanewise::simd

#endif
