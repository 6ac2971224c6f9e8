/// \file
/// Whether the compiler may keep values of its own in ZA.

#ifndef LANEWISE_TARGET_AARCH64_ZA_OWNERSHIP_H
#define LANEWISE_TARGET_AARCH64_ZA_OWNERSHIP_H

#include "llvm/IR/Function.h"

namespace lanewise::aarch64 {

/// Whether \p F works on its caller's ZA.
bool sharesZA(const llvm::Function &F);

/// Whether \p I works on ZA, or calls a function that shares it.
bool usesZA(const llvm::Instruction &I);

/// Empty if it may.
llvm::StringRef whyNotInZA(const llvm::Function &F);

} // namespace lanewise::aarch64

#endif
