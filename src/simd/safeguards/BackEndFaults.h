/// \file
/// Steers vector code round the faults of LLVM 22's back ends:
///
/// - Without NEON, as in streaming mode, `bitcast <16 x i1> to i16` drops the
///   upper eight lanes.
/// - With SVE registers wider than 128 bits, the zero extension of a short
///   vector that was narrowed in one of them cannot be selected, nor that of
///   a short piece of one.
/// - Likewise, a short vector from several wide ones (ShortShuffles.h).
/// - With SVE, a masked access to floats that is non-temporal cannot be
///   selected.
/// - With AVX-512, a masked store of one known lane forgets that its value was
///   truncated, and overwrites what follows.
/// - With AVX-512, a comparison is moved into a loop that uses its mask.
/// - With AVX-512, a masked load is folded into a shuffle that has the same
///   mask, and that reads the whole register from memory.
/// - With wide SVE registers and `-mstrict-align`, an access to elements that
///   are not aligned cannot be selected.
/// - On AArch64, the stack pointer may be restored ahead of the last reads of a
///   variable-length array, which a signal would then overwrite.
/// - Where 512-bit registers are split, a product of small 64-bit integers may
///   become an IFMA instruction that cannot be.
/// - A function that owns ZA may turn it off between a comparison and its
///   branch, and the comparison is then deleted.

#ifndef LANEWISE_SIMD_SAFEGUARDS_BACKENDFAULTS_H
#define LANEWISE_SIMD_SAFEGUARDS_BACKENDFAULTS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::simd {

/// \p Test without the bits of \p Mask, if it asks whether any or all are set.
llvm::Value *asReduction(llvm::ICmpInst &Test, llvm::Value *Mask);

/// Must follow the optimizer, which creates these forms from harmless ones.
struct BackEndFaultsPass : llvm::PassInfoMixin<BackEndFaultsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Whether \p F is open to the faults of the AArch64 back end.
bool goesBeyondNEON(llvm::Function &F, llvm::FunctionAnalysisManager &AM);

/// Removes the freezes that shield masked loads from InstCombine, so that the
/// back end can merge the loads with their users. No optimizer may follow.
struct ThawLoadsPass : llvm::PassInfoMixin<ThawLoadsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

} // namespace lanewise::simd

#endif
