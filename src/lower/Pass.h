/// \file
/// Takes block IR to registers, once LLVM has simplified it.

#ifndef LANEWISE_LOWER_PASS_H
#define LANEWISE_LOWER_PASS_H

#include "block/Stages.h"
#include "lower/Layouts.h"
#include "support/Remarks.h"

namespace lanewise::lower {

/// Transforms the block IR of \p F and lowers it. Unless \p Simplify is null,
/// it is called to optimize the result.
void finishBlocks(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                  const Target &Machine, Scope Which, Reporter &Remarks,
                  block::StageWatcher Stages,
                  llvm::function_ref<void()> Simplify);

/// Does that to Ripple code. It must run on every function that may hold some,
/// before LLVM's own vectorizers.
class LowerPass : public llvm::PassInfoMixin<LowerPass> {
public:
  /// \p Simplify is what LLVM does to a function, or empty at -O0.
  LowerPass(llvm::FunctionPassManager Simplify, block::StageWatcher Stages)
      : Simplify(std::move(Simplify)), Stages(Stages) {}

  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }

private:
  llvm::FunctionPassManager Simplify;
  block::StageWatcher Stages;
  Reporter Remarks{RippleRemarks};
};

} // namespace lanewise::lower

#endif
