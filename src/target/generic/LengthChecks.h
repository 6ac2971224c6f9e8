/// \file
/// Stops code that was built for one length of vector on a machine with
/// another, where its results would be wrong. On SVE a check is
///
///     rdvl x8, #1;  cmp x8, #64;  b.eq .+8;  bl __lanewise_needs_sve_512
///
/// The callee prints a message and traps. Each module has its own copy, so a
/// program needs no runtime, nor even the C library.

#ifndef LANEWISE_TARGET_GENERIC_LENGTHCHECKS_H
#define LANEWISE_TARGET_GENERIC_LENGTHCHECKS_H

#include "target/Lengths.h"

#include "llvm/IR/PassManager.h"

namespace lanewise::generic {

void insertCheck(const LengthCheck &Check, llvm::BasicBlock::iterator Before);

/// Checks on entry to \p F, if its flags promise a length. The check goes along
/// wherever \p F is inlined.
void checkLengthOnEntry(llvm::Function &F);

/// Has FinishLengthChecksPass check ahead of all the vector code of \p F. After
/// inlining, the entry may be that of a caller which asks for the length first.
void checkLengthBeforeVectors(llvm::Function &F);

/// Likewise, unless \p F has a check. Code for no one length may have been
/// inlined into it, and is then lowered for the length of \p F.
void checkLengthUnlessChecked(llvm::Function &F);

/// Whether \p F has a check, and so vector code of ours.
bool hasLengthCheck(llvm::Function &F);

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

} // namespace lanewise::generic

#endif
