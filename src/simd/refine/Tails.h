/// \file
/// Masked loads and stores on a target that has none, where the back end would
/// take a branch for each lane.
///
/// A full register is one plain access. The first n lanes are an access for
/// each bit that is set in n: 13 bytes are 8, then 4, then 1.

#ifndef LANEWISE_SIMD_REFINE_TAILS_H
#define LANEWISE_SIMD_REFINE_TAILS_H

#include "simd/Target.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::simd {

/// If \p Mask holds in its first lanes only, how many they are, as an i64.
llvm::Value *prefixLength(llvm::IRBuilderBase &B, llvm::Value *Mask);

/// The mask of those of \p Width lanes from \p Start that come before \p End,
/// a signed i64.
llvm::Value *prefixMask(llvm::IRBuilderBase &B, const Target &Machine,
                        unsigned Start, unsigned Width, llvm::Value *End);

/// Returns whether \p F changed.
bool lowerMaskedAccesses(llvm::Function &F, const Target &Machine);

} // namespace lanewise::simd

#endif
