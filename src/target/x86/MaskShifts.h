/// \file
/// With AVX-512, LLVM 22 turns a shift down of a mask that is part of a longer
/// one into a shift of the longer one. That brings in its other lanes in place
/// of zeros, and a masked access then touches memory that it must not.

#ifndef LANEWISE_TARGET_X86_MASKSHIFTS_H
#define LANEWISE_TARGET_X86_MASKSHIFTS_H

#include "llvm/IR/Function.h"

namespace lanewise::x86 {

/// Masks the result of such a shift once more. Returns whether \p F changed.
bool clearShiftedInLanes(llvm::Function &F);

} // namespace lanewise::x86

#endif
