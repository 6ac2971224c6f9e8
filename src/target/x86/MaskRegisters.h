/// \file
/// LLVM 22 loses what is in a mask register of AVX-512 in two ways, both after
/// it has selected instructions:
///
/// - `kmovb k1, k0` and the wider moves clear the upper lanes, but the register
///   allocator takes them for plain copies, and may spill `k0` instead.
/// - `vpmovd2m k0, ymm0` and `kmovd eax, k0` become `vmovmskps eax, ymm0` even
///   if `k0` is still needed. LLVM misses a reader that also writes it, and one
///   higher in the block, which a loop leads back to.

#ifndef LANEWISE_TARGET_X86_MASKREGISTERS_H
#define LANEWISE_TARGET_X86_MASKREGISTERS_H

namespace lanewise::x86 {

/// Adds passes that prevent both to every back end that is set up from now on.
void protectMaskRegisters();

} // namespace lanewise::x86

#endif
