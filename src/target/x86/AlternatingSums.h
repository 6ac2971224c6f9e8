/// \file
/// The back end finds `fmaddsub` in a blend, and not in the change of signs
/// that interleaved pairs are computed with.

#ifndef LANEWISE_TARGET_X86_ALTERNATINGSUMS_H
#define LANEWISE_TARGET_X86_ALTERNATINGSUMS_H

#include "llvm/IR/Instruction.h"

namespace lanewise::x86 {

/// Null unless \p I is a fused sum that subtracts in the even lanes.
llvm::Value *asAlternatingSum(llvm::Instruction &I);

} // namespace lanewise::x86

#endif
