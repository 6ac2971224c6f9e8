/// \file
/// Gives each loop its one verdict, as a remark. For `lanewise-explain` there
/// is also a record of each copy of a loop, under a name of its own.

#ifndef LANEWISE_REPORT_PASS_H
#define LANEWISE_REPORT_PASS_H

#include "llvm/IR/PassManager.h"

namespace lanewise::report {

/// Weighs the loops for those records. It must come ahead of the vectorizers
/// and the unroller, which blur a profile's counts.
struct CountWorkPass : llvm::PassInfoMixin<CountWorkPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

/// Must follow all the vectorizers.
struct GiveVerdictsPass : llvm::PassInfoMixin<GiveVerdictsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  /// Whether to make those records.
  bool Records = false;
  /// LLVM's vectorizers are yet to run, in the linker.
  bool BeforeLink = false;
};

/// Drops the functions that have no code from \p Line of any file, so that a
/// trial of a remedy takes less time. It must follow inlining.
struct FocusPass : llvm::PassInfoMixin<FocusPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;

  unsigned Line;
};

} // namespace lanewise::report

#endif
