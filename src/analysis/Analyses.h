/// \file
/// What every step of vectorizing a loop works with.

#ifndef LANEWISE_ANALYSIS_ANALYSES_H
#define LANEWISE_ANALYSIS_ANALYSES_H

#include "analysis/Refusal.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace lanewise {

struct Analyses {
  Analyses(llvm::Function &F, llvm::FunctionAnalysisManager &AM);

  llvm::Function &function() const;
  /// Whether each iteration of \p L that goes round again runs \p Block once.
  bool runsAlways(const llvm::BasicBlock *Block, const llvm::Loop &L) const;

  llvm::LoopInfo &Loops;
  llvm::DominatorTree &Dominators;
  llvm::AAResults &Aliases;
  llvm::TargetLibraryInfo &Library;
  llvm::AssumptionCache &Assumptions;
  /// Null unless the function has a profile.
  const llvm::BlockFrequencyInfo *Profile;
  /// Not the one that LLVM's passes share. It remembers what it has been asked,
  /// and would then have them treat a loop that we leave alone differently.
  mutable llvm::ScalarEvolution Evolution;
};

} // namespace lanewise

#endif
