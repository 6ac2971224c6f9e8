/// \file
/// The costs on AArch64.

#ifndef LANEWISE_TARGET_AARCH64_COSTS_H
#define LANEWISE_TARGET_AARCH64_COSTS_H

#include "target/Costs.h"
#include "llvm/IR/Function.h"

namespace lanewise::aarch64 {

/// For the families that \p F is tuned for, or else all that can run it.
CostTable costsFor(const llvm::Function &F);

} // namespace lanewise::aarch64

#endif
