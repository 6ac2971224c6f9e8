/// \file
/// Steers code that runs without NEON round the faults of LLVM 22's back end:
///
/// - `bitcast <16 x i1> to i16` drops the upper eight lanes.
/// - A load into a lane becomes NEON's `ld1` if its pointer advances.
/// - Some zero extensions cannot be selected (Extensions.h).

#ifndef LANEWISE_TARGET_AARCH64_FAULTS_STREAMING_H
#define LANEWISE_TARGET_AARCH64_FAULTS_STREAMING_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Returns whether \p F changed.
bool avoidStreamingFaults(llvm::Function &F, llvm::FunctionAnalysisManager &AM);

/// \p Test without the bits of \p Mask, if it asks whether any or all are set.
llvm::Value *asReduction(llvm::ICmpInst &Test, llvm::Value *Mask);

} // namespace lanewise::aarch64

#endif
