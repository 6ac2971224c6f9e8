/// \file
/// What every step of vectorizing a loop works with.

#ifndef LANEWISE_SUPERWORD_LOOPCONTEXT_H
#define LANEWISE_SUPERWORD_LOOPCONTEXT_H

#include "pssa/Obstacles.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace lanewise::superword {

using pssa::Refusal;

/// A refusal that no one instruction of \p L is the cause of.
Refusal refuse(const llvm::Loop &L, std::string Reason);

struct Analyses {
  Analyses(llvm::Function &F, llvm::FunctionAnalysisManager &AM);

  /// Whether each iteration of \p L that goes round again runs \p Block once.
  bool runsAlways(const llvm::BasicBlock *Block, const llvm::Loop &L) const;

  llvm::LoopInfo &Loops;
  llvm::DominatorTree &Dominators;
  llvm::AAResults &Aliases;
  llvm::TargetLibraryInfo &Library;
  llvm::AssumptionCache &Assumptions;
  /// Not the one that LLVM's passes share. It remembers what it has been asked,
  /// and would then have them treat a loop that we leave alone differently.
  mutable llvm::ScalarEvolution Evolution;
};

} // namespace lanewise::superword

#endif
