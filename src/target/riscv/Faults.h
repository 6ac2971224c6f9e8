/// \file
/// Steers code round the faults of LLVM 22's back end, and of its companions:
///
/// - `x < 0 ? x : 0` becomes a minimum (SignedZeros.h).
/// - The stack pointer may be restored too soon (StackRestores.h).
/// - Where a part of a scatter's addresses is undefined, its data may be put
///   in those registers, which makes the instruction illegal.
/// - A masked access to elements that may not be aligned takes a branch for
///   each lane, and a few thousand of those take minutes to compile.
/// - The largest lane of a scalable vector of `bfloat` cannot be selected.
/// - It may never settle on a vector length (SharedLengths.h).
/// - The size of a frame that holds vectors is described by the length of a
///   register. Before GCC 14, the unwinder cannot read that, and an exception
///   ends the program.

#ifndef LANEWISE_TARGET_RISCV_FAULTS_H
#define LANEWISE_TARGET_RISCV_FAULTS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::riscv {

/// Must follow the optimizer, which creates these forms from harmless ones.
struct AvoidFaultsPass : llvm::PassInfoMixin<AvoidFaultsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::riscv

#endif
