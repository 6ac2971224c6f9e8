/// \file
/// Saturating arithmetic and counting a mask's lanes are single instructions in
/// SVE, which the back end does not use for fixed vectors longer than NEON's.

#ifndef LANEWISE_TARGET_AARCH64_PASSES_WIDESVE_H
#define LANEWISE_TARGET_AARCH64_PASSES_WIDESVE_H

#include "target/Target.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::aarch64 {

/// Puts them in scalable form. Returns whether \p F changed.
bool useWideSVE(llvm::Function &F, const Target &Machine);

} // namespace lanewise::aarch64

#endif
