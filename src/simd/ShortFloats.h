/// \file
/// Takes `bfloat` out of vector code, and `half` on an x86 without F16C. The
/// back ends convert these by a library call per lane, or cannot select their
/// masked accesses at all.

#ifndef LANEWISE_SIMD_SHORTFLOATS_H
#define LANEWISE_SIMD_SHORTFLOATS_H

namespace llvm {
class Function;
} // namespace llvm

namespace lanewise::simd {

/// Makes \p F move such values as 16-bit integers, and compute with them as
/// floats. The types remain only around calls and returns.
void lowerShortFloats(llvm::Function &F);

} // namespace lanewise::simd

#endif
