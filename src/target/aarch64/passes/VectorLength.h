/// \file
/// Stops code that was built for one SVE or streaming length on a machine with
/// another, where its results would be wrong. A check is
///
///     rdvl x8, #1;  cmp x8, #64;  b.eq .+8;  bl __lanewise_needs_sve_512
///
/// The callee prints a message and traps. Each module has its own copy, so a
/// program needs no runtime, nor even the C library.

#ifndef LANEWISE_TARGET_AARCH64_PASSES_VECTORLENGTH_H
#define LANEWISE_TARGET_AARCH64_PASSES_VECTORLENGTH_H

#include "llvm/IR/PassManager.h"

namespace lanewise::aarch64 {

/// Checks on entry to \p F, if its flags promise a length. The check goes along
/// wherever \p F is inlined.
void checkLengthOnEntry(llvm::Function &F);

void checkStreamingLength(llvm::BasicBlock::iterator Before,
                          unsigned FewestBits);

/// Has FinishLengthChecksPass check ahead of all the vector code of \p F. After
/// inlining, the entry may be that of a caller which asks for the length first.
void checkLengthBeforeVectors(llvm::Function &F);

/// Likewise, unless \p F has a check. Code for no one length may have been
/// inlined into it, and is then lowered for the length of \p F.
void checkLengthUnlessChecked(llvm::Function &F);

/// The granules in a register, if \p F has vector code of ours for just one
/// length, which has been checked or chosen.
std::optional<unsigned> checkedVScale(llvm::Function &F);

/// Drops the checks that inlining has repeated, and takes a check out of each
/// loop that is sure to run it.
struct HoistLengthChecksPass : llvm::PassInfoMixin<HoistLengthChecksPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
};

/// Adds the checks that were put off.
struct FinishLengthChecksPass : llvm::PassInfoMixin<FinishLengthChecksPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::aarch64

#endif
