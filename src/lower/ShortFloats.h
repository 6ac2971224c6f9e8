/// \file
/// Takes `bfloat` out of vector code, and `half` where no instruction
/// converts it. The back ends convert these by a library call per lane, or
/// cannot select their masked accesses at all.

#ifndef LANEWISE_LOWER_SHORTFLOATS_H
#define LANEWISE_LOWER_SHORTFLOATS_H

#include "target/Target.h"

namespace lanewise::lower {

/// Makes \p F move such values as 16-bit integers, and compute with them as
/// floats. The types remain only around calls and returns.
/// \p OnlyVectors is for plain code, whose results have to stay Clang's.
void lowerShortFloats(llvm::Function &F, const Target &Machine,
                      bool OnlyVectors);

/// The same for the instructions on \p Short that \p Picks. Returns whether it
/// picked any.
bool lowerShortFloats(
    llvm::Function &F, llvm::Type *Short,
    llvm::function_ref<bool(const llvm::Instruction &)> Picks);

} // namespace lanewise::lower

#endif
