/// \file
/// Keeps every term of a partial reduction, on SVE without SVE2.
///
/// There LLVM 22 widens lanes by unpacking both halves of a register. A vector
/// of fixed size that does not fill the register lies in the lower half, and
/// after widening, some of it lies beyond the lanes that are kept. So the
/// widening is spelt out, after a dot product where one serves:
///
///     <2 x i64> += <16 x i8>   =>   t = <4 x i32> zero += <16 x i8>
///                                   <2 x i64> + sext t[0:2] + sext t[2:4]

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_PARTIALSUMS_H
#define LANEWISE_TARGET_AARCH64_FAULTS_PARTIALSUMS_H

#include "llvm/IR/Function.h"

namespace lanewise::aarch64 {

/// Returns whether \p F has changed.
bool splitPartialSums(llvm::Function &F);

} // namespace lanewise::aarch64

#endif
