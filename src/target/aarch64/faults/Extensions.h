/// \file
/// Hides the origin of what is extended with zeros, where LLVM 22's back end
/// would combine the two into something that it cannot select. That costs no
/// instruction.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_EXTENSIONS_H
#define LANEWISE_TARGET_AARCH64_FAULTS_EXTENSIONS_H

#include "target/Target.h"

namespace lanewise::aarch64 {

/// For SVE registers wider than 128 bits: a short vector that was narrowed in
/// one of them, or a short piece of one. Returns whether \p F changed.
bool hideNarrowing(llvm::Function &F, const Target &Machine);

/// The same for the code of LLVM's vectorizers, which has only a few such
/// forms. The rest stays as Clang would have it. Returns whether \p F changed.
bool hidePlainNarrowing(llvm::Function &F, const Target &Machine);

/// For streaming code: every fourth lane of a vector. Returns whether \p F
/// changed.
bool hideDeinterleaving(llvm::Function &F, const Target &Machine);

} // namespace lanewise::aarch64

#endif
