/// \file
/// With SVE registers wider than 128 bits, LLVM 22 cannot select a vector of
/// NEON's size whose lanes come from three or four of those registers. It takes
/// them for NEON's, and looks the lanes up with `tbl`.
///
/// Here such a vector is put together in a wide register, and then cut down.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_SHORTSHUFFLES_H
#define LANEWISE_TARGET_AARCH64_FAULTS_SHORTSHUFFLES_H

#include "target/Target.h"

namespace lanewise::aarch64 {

bool widenShortShuffles(llvm::Function &F, const Target &Machine);

} // namespace lanewise::aarch64

#endif
