/// \file
/// LLVM 22 loses what is in a mask register of AVX-512 in two ways, both after
/// it has selected instructions:
///
/// - `kmovb k1, k0` clears the upper lanes, but the register allocator takes it
/// for
///   a plain copy, and may spill `k0` instead. So do the wider moves.
/// - `vpmovd2m k0, ymm0` and `kmovd eax, k0` become `vmovmskps eax, ymm0` even
/// if
///   `k0` is still needed, provided that what reads it next also writes it.

#ifndef LANEWISE_TARGET_X86_MASKREGISTERS_H
#define LANEWISE_TARGET_X86_MASKREGISTERS_H

namespace lanewise::x86 {

/// Adds passes that prevent both to every back end that is set up from now on.
void protectMaskRegisters();

} // namespace lanewise::x86

#endif
