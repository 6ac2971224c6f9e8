/// \file
/// Tests at run time whether the weights and shifts of some arithmetic are
/// small, where that would let it have narrower lanes. It then has two
/// versions:
///
///                                if (-128 <= w <= 127 && 0 <= s <= 15)
///     x = (zext a * w) >> s  =>    the same, with w and s known to be so
///                                else
///                                  the same

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_SMALLINVARIANTS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_SMALLINVARIANTS_H

#include "target/Target.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool testSmallInvariants(llvm::Function &F, const Target &Machine);

} // namespace lanewise::block

#endif
