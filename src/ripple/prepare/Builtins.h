/// \file
/// Brings calls that stand for single operations into the form that is widened.

#ifndef LANEWISE_RIPPLE_PREPARE_BUILTINS_H
#define LANEWISE_RIPPLE_PREPARE_BUILTINS_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace lanewise::ripple {

/// Whether \p Call is to a function from numbers to a number, whose only side
/// effect is on `errno`.
bool isMath(const llvm::CallInst &Call, const llvm::TargetLibraryInfo &Library);

/// Replaces the saturating constructs by LLVM's intrinsics. They treat each
/// lane alone, so a function that uses them is still plain.
void lowerSaturation(llvm::Module &M);

/// In block code, makes the math library pure, and an intrinsic where LLVM has
/// one; spells out overflow checks; and answers `__builtin_constant_p` and
/// `__builtin_object_size`.
void lowerBuiltins(llvm::Function &F, const llvm::TargetLibraryInfo &Library);

} // namespace lanewise::ripple

#endif
