/// \file
/// Saturating arithmetic and counting a mask's lanes are single instructions in
/// SVE, which the back end does not use for fixed vectors longer than NEON's.

#ifndef LANEWISE_SIMD_WIDESVE_H
#define LANEWISE_SIMD_WIDESVE_H

#include "simd/Target.h"

namespace lanewise::simd {

/// Puts them in scalable form. Returns whether \p F changed.
bool useWideSVE(llvm::Function &F, const Target &Machine);

} // namespace lanewise::simd

#endif
