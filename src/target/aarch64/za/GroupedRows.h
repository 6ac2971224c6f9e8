/// \file
/// Uses SME2's arithmetic on two or four registers for the rows that come out
/// of ZA. The work on a row that has too few moves up to join that on the one
/// before.
///
///     a = scvtf row 0;  store f(a)           a, b = scvtf {row 0, row 1}
///     b = scvtf row 1;  store f(b)    =>     store f(a);  store f(b)

#ifndef LANEWISE_TARGET_AARCH64_ZA_GROUPEDROWS_H
#define LANEWISE_TARGET_AARCH64_ZA_GROUPEDROWS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Follows unrolling, and comes before ScalablePass.
struct GroupedRowsPass : llvm::PassInfoMixin<GroupedRowsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::aarch64

#endif
