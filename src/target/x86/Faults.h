/// \file
/// Steers code round the faults of LLVM 22's back end:
///
/// - A masked store of one known lane forgets that its value was truncated, and
///   overwrites what follows.
/// - The stack pointer is restored too soon: see StackRestores.h.
/// - Masks get wrong lanes: see MaskShifts.h and MaskRegisters.h.
/// - A comparison is moved into a loop that uses its mask.
/// - A masked load is folded into a shuffle that has the same mask, and that
///   reads the whole register from memory.
/// - A shuffle that repeats or spreads the bytes of a 512-bit sum is moved into
///   the sum and out again for ever.
/// - With AVX and no AVX2, it never ends either on the unsigned minimum or
///   maximum of 64-bit lanes whose halves have been shuffled.
/// - Where 512-bit registers are split, a product of small 64-bit integers may
///   become an IFMA instruction that cannot be.
/// - With AVX10.2, the minimum or maximum of vectors of `bfloat` cannot be
///   selected, nor can their conversion to or from integers.
/// - Shuffles become `insertq` and `extrq`, which have no AVX encoding. Among
///   instructions that do, each costs as much as a hundred others.
/// - Without SSE4.1, lanes are widened by `extrq`, which cannot reach the upper
///   half of a register.
/// - A half is loaded into a part of `xmm0`, and so waits for whatever is
///   computed there, which in a loop is often the running sum.

#ifndef LANEWISE_TARGET_X86_FAULTS_H
#define LANEWISE_TARGET_X86_FAULTS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::x86 {

/// Must follow the optimizer, which creates these forms from harmless ones.
struct AvoidFaultsPass : llvm::PassInfoMixin<AvoidFaultsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// A linker's optimizer could make the mask of a store known, and only LLD can
/// load the plugin. So bitcode leaves the compiler with those masks hidden.
struct HideStoreMasksPass : llvm::PassInfoMixin<HideStoreMasksPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Undoes that. AvoidFaultsPass must follow.
struct RevealStoreMasksPass : llvm::PassInfoMixin<RevealStoreMasksPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::x86

#endif
