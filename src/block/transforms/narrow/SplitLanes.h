/// \file
/// Does wide arithmetic on narrow data as the machine likes it: in two halves
/// that take few shuffles to make, with products added in pairs, and with a
/// saturating instruction for the way back.
///
///     x = zext a * 3 + zext b * 5       l, h = zip a, b
///     y = trunc min(x >> 3, 255)   =>   y = pack (contract l, <3, 5>) >> 3,
///                                                (contract h, <3, 5>) >> 3
///
/// | File         | Step                                          |
/// |--------------|-----------------------------------------------|
/// | WideRegion   | finds the arithmetic, and chooses its halves  |
/// | PairProducts | finds the pairs in each sum                   |
/// | Halves       | widens, zips and narrows                      |

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_SPLITLANES_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_SPLITLANES_H

#include "target/Target.h"

namespace lanewise::block {

/// For data of \p Bits, which are 8 or 16. Returns whether \p F changed.
bool splitLanes(llvm::Function &F, unsigned Bits,
                llvm::FunctionAnalysisManager &AM, const Target &Machine);

} // namespace lanewise::block

#endif
