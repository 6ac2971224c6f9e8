/// \file
/// Calls that have a vector form for all but rare arguments: `sqrt`, which sets
/// `errno` for a negative one, and `lrint` and `lround`, of which vectors give
/// 32 bits.

#ifndef LANEWISE_AUTOVEC_NESTS_QUICKCALLS_H
#define LANEWISE_AUTOVEC_NESTS_QUICKCALLS_H

#include "llvm/IR/Instructions.h"

namespace lanewise::autovec {

/// Whether it calls `lrint`, `lround` or one of their kin.
bool roundsToInteger(const llvm::CallInst &Call);

/// Makes \p Call only for the arguments that need it.
void takeQuickWay(llvm::CallInst &Call);

} // namespace lanewise::autovec

#endif
