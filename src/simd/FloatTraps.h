/// \file
/// Asks at run time whether the program has made floating-point exceptions
/// trap, as `feenableexcept` does.

#ifndef LANEWISE_SIMD_FLOATTRAPS_H
#define LANEWISE_SIMD_FLOATTRAPS_H

#include "llvm/IR/IRBuilder.h"

namespace lanewise::simd {

/// A Boolean that holds if no exception traps.
llvm::Value *floatTrapsAreOff(llvm::IRBuilderBase &B);

} // namespace lanewise::simd

#endif
