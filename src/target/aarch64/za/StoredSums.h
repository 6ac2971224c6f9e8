/// \file
/// The matrix library where ZA is too small for it. Below 512 bits, the header
/// calls functions such as `__sme_stored_product_f32`, which stand for the
/// operations on the accumulator in memory that other targets use.

#ifndef LANEWISE_TARGET_AARCH64_ZA_STOREDSUMS_H
#define LANEWISE_TARGET_AARCH64_ZA_STOREDSUMS_H

#include "llvm/IR/Module.h"

namespace lanewise::aarch64 {

/// Whether \p M includes the header.
bool includesMatrixLibrary(const llvm::Module &M);

/// Replaces those calls, and gives an accumulator to each `__arm_new("za")`
/// function that may need one.
void storeSumsWhereShort(llvm::Module &M);

} // namespace lanewise::aarch64

#endif
