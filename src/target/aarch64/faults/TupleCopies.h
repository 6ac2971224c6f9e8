/// \file
/// SME2 loads several registers into neighbours, or into every fourth or
/// eighth. LLVM 22 copies one kind to the other in an order that may overwrite
/// a register before reading it:
///
///     z20, z21, z22, z23 = z18, z22, z26, z30
///
/// Only the register allocator makes such copies, so a pass after it splits
/// them.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_TUPLECOPIES_H
#define LANEWISE_TARGET_AARCH64_FAULTS_TUPLECOPIES_H

namespace lanewise::aarch64 {

/// Adds that pass to every back end that is set up from now on.
void orderTupleCopies();

} // namespace lanewise::aarch64

#endif
