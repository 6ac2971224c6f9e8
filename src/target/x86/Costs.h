/// \file
/// The costs on x86-64.

#ifndef LANEWISE_TARGET_X86_COSTS_H
#define LANEWISE_TARGET_X86_COSTS_H

#include "target/Costs.h"
#include "llvm/IR/Function.h"

namespace lanewise::x86 {

/// For the families that \p F is tuned for, or else all that can run it.
CostTable costsFor(const llvm::Function &F);

} // namespace lanewise::x86

#endif
