/// \file
/// Tests at run time whether a filter of bytes, whose weights come from a
/// table, can be summed in shorts. The weights of a real filter add up to 64 or
/// 128, and few are negative, which their types do not tell.
///
///                                if (the positive weights add up to 191 or
///     x = (a * k + b * l             less, and the negative to -64 or more)
///          + c * m + 64) >> 7  =>  the same in 16 bits, raised by 2^14
///                                else
///                                  the same

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_TAPS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_TAPS_H

#include "target/Target.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool testTaps(llvm::Function &F, const Target &Machine);

} // namespace lanewise::block

#endif
