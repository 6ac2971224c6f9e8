/// \file
/// Calls between functions that are compiled for different vector units. Clang
/// checks those in the source, but not the ones that a vectorizer makes.

#ifndef LANEWISE_SIMD_CALLS_H
#define LANEWISE_SIMD_CALLS_H

#include "llvm/IR/Function.h"

namespace lanewise::simd {

/// Whether \p F is never called, since we emit its code in place.
bool isBuiltIn(const llvm::Function &F);

/// A target feature that \p User has and \p F lacks; empty if there is none.
llvm::StringRef missingFeature(const llvm::Function &F,
                               const llvm::Function &User);

/// Why a call would go wrong, as what follows "\p Callee" in a sentence; empty
/// if it would not.
std::string whyNotCallable(const llvm::Function &Caller,
                           const llvm::Function &Callee);

/// Whether a call in \p F would pass its vectors in other registers if \p F had
/// more target features.
bool hasTargetDependentCalls(const llvm::Function &F);

/// Adjusts the attributes of both, so that the call works.
void prepareCall(llvm::Function &Caller, llvm::Function &Callee);

} // namespace lanewise::simd

#endif
