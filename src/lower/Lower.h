/// \file
/// Turns block IR into code for the target's registers.
///
///     s = fadd <24 x float> a, b    =>    s0 = fadd <16 x float> a0, b0
///                                         s1 = fadd <16 x float> a1, b1

#ifndef LANEWISE_LOWER_LOWER_H
#define LANEWISE_LOWER_LOWER_H

#include "lower/Layouts.h"
#include "support/Remarks.h"

namespace lanewise::lower {

/// Returns whether \p F had any block.
///
/// Ensures: an inactive lane touches no memory, and padding does not trap.
///          Code that nothing needs may be left, and so may the calls that
///          `expandMath` writes out.
bool lowerBlocks(llvm::Function &F, const Target &Machine, Scope Which,
                 Reporter &Remarks);

} // namespace lanewise::lower

#endif
