/// \file
/// A vector length above 31 has to be in a register, and each block sets one of
/// its own. LLVM 22 then works out how many lanes of each value are needed. If
/// a value goes round a loop, it may change its mind for ever between two
/// registers that hold the same number.

#ifndef LANEWISE_TARGET_RISCV_SHAREDLENGTHS_H
#define LANEWISE_TARGET_RISCV_SHAREDLENGTHS_H

namespace lanewise::riscv {

/// Has every back end that is set up from now on use one register for each.
void shareVectorLengths();

} // namespace lanewise::riscv

#endif
