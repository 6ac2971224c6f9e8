/// \file
/// Chooses how many registers an instruction works on. Larger groups take fewer
/// instructions, but there are fewer of them, and moving lanes within one takes
/// time that grows as its square.

#ifndef LANEWISE_TARGET_RISCV_GROUPS_H
#define LANEWISE_TARGET_RISCV_GROUPS_H

#include "llvm/IR/Function.h"

namespace lanewise::riscv {

inline constexpr unsigned Registers = 32, LargestGroup = 8;

/// For the block IR of \p F, on registers of \p Length bits.
unsigned largestGroupFor(llvm::Function &F, unsigned Length);

} // namespace lanewise::riscv

#endif
