/// \file
/// Finds the stretches of a function that can be written out as one basic
/// block: those with no call, whose loops go round a small constant number of
/// times.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_REGION_H
#define LANEWISE_AUTOVEC_STRAIGHT_REGION_H

#include "analysis/Analyses.h"
#include "llvm/Analysis/PostDominators.h"

namespace lanewise::autovec::straight {

/// It is entered at First alone, and left at End alone.
struct Region {
  /// Its part of \p Block, which is one of its own.
  llvm::iterator_range<llvm::BasicBlock::iterator>
  codeIn(llvm::BasicBlock &Block) const;
  bool contains(const llvm::Instruction &I) const;
  bool isUsedOutside(const llvm::Instruction &I) const;

  /// Neither is a phi, and End is the first instruction after it.
  llvm::Instruction *First, *End;
  /// In reverse post-order.
  llvm::SmallSetVector<llvm::BasicBlock *, 4> Blocks;
  /// Whether it has a branch other than a loop's.
  bool Branches = false;
};

/// A quick test for the lack of any region worth having.
bool mayHaveRegions(const llvm::Function &F, const llvm::LoopInfo &Loops);

/// The longest regions, in reverse post-order. Unless they may have
/// \p Branches, each arm has its own.
/// Requires: loops have preheaders and exits of their own.
std::vector<Region> findRegions(const Analyses &With,
                                const llvm::PostDominatorTree &After,
                                bool Branches);

} // namespace lanewise::autovec::straight

#endif
