/// \file
/// Gives fewer lanes to a sum of narrow terms whose lanes are only ever added
/// together, so that one instruction can add several terms to each.
///
///     loop:                                     loop:
///       s = s + zext(a) * sext(b)         =>      s = contract s, a, b
///     reduce.add s    ; 64 lanes                reduce.add s    ; 16 lanes

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_SUMS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_SUMS_H

#include "target/Target.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool condenseSums(llvm::Function &F, const Target &Machine);

} // namespace lanewise::block

#endif
