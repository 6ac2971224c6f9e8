/// \file
/// With SVE registers wider than 128 bits, LLVM 22 cannot select a vector of
/// NEON's size whose lanes come from three or four of those registers. It takes
/// them for NEON's, and looks the lanes up with `tbl`.
///
/// Here such a vector is put together in a wide register, and then cut down.

#ifndef LANEWISE_SIMD_SAFEGUARDS_SHORTSHUFFLES_H
#define LANEWISE_SIMD_SAFEGUARDS_SHORTSHUFFLES_H

#include "simd/Target.h"

namespace lanewise::simd {

bool widenShortShuffles(llvm::Function &F, const Target &Machine);

} // namespace lanewise::simd

#endif
