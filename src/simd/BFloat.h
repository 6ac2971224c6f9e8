/// \file
/// Takes `bfloat` out of vector code. The back ends convert it by a library
/// call per lane, or cannot select its masked accesses at all.

#ifndef LANEWISE_SIMD_BFLOAT_H
#define LANEWISE_SIMD_BFLOAT_H

namespace llvm {
class Function;
} // namespace llvm

namespace lanewise::simd {

/// Makes \p F move such values as 16-bit integers, and compute with them as
/// floats. The type remains only around calls and returns.
void lowerBFloat(llvm::Function &F);

} // namespace lanewise::simd

#endif
