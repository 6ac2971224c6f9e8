/// \file
/// Keeps values whole across the calls of SME code, where LLVM 22 loses them in
/// two ways:
///
/// - It drops the `smstart` and `smstop` between two calls. A float that goes
///   from or to one of them may lie in an SVE register, which is then spilled
///   at one vector length and reloaded at the other.
/// - It keeps a value in `x30` across the call that restores or saves ZA, since
///   it does not know yet that there will be a call.

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_MODECHANGES_H
#define LANEWISE_TARGET_AARCH64_FAULTS_MODECHANGES_H

namespace lanewise::aarch64 {

/// Adds a pass for each to every back end that is set up from now on.
void keepValuesAcrossModeChanges();

} // namespace lanewise::aarch64

#endif
