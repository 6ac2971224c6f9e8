/// \file
/// Weighs packed code against what LLVM's vectorizers would make of its region.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_PRICE_H
#define LANEWISE_AUTOVEC_STRAIGHT_PRICE_H

#include "autovec/Pass.h"
#include "autovec/straight/Checks.h"

namespace lanewise::autovec::straight {

/// Vector code for a region, in blocks that nothing leads to yet.
struct Packed {
  Region Source;
  Prologue Start = {};
  llvm::BasicBlock *Block = nullptr;
  /// Each value of the region that is used after it, and what takes its place.
  llvm::SmallVector<std::pair<llvm::Instruction *, llvm::WeakTrackingVH>>
      Results = {};
  unsigned Lanes = 0;
  /// How many times faster it is expected to be.
  double Gain = 1;
};

/// About how many instructions \p Block will be, once it is narrowed. That is
/// quick to tell, and enough to choose among packings of one region.
double roughSizeOf(const llvm::BasicBlock &Block, const Target &Machine);

/// The most lanes of any value in \p Block.
unsigned widestIn(const llvm::BasicBlock &Block);

/// Puts the quickest of some \p Versions of one region first. Returns why that
/// is not worth having, if it is not.
std::optional<Refusal> weigh(llvm::MutableArrayRef<Packed> Versions,
                             const Analyses &With, const Target &Machine,
                             const Options &Opts,
                             llvm::FunctionAnalysisManager &AM);

} // namespace lanewise::autovec::straight

#endif
